//! Tests on real packages and upstream schemas, from the folder that OUTSIDE_DATA names.
