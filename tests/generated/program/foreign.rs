//! Macros with a syntax of their own, as logging and error crates have.

/// The sum of the values. A key is no variable.
macro_rules! fields {
    ($($key:ident = $value:expr),*) => { 0 $(+ $value as i64 + stringify!($key).len() as i64)* };
}

macro_rules! record {
    (target: $target:literal, $($key:ident = $value:expr),*; $text:literal) => { $(let _ = &$value;)* };
}

macro_rules! describe {
    ($text:literal, $($arguments:tt)*) => { format!($text, $($arguments)*) };
}

macro_rules! twice {
    ($value:expr) => {
        $value * 2
    };
}

macro_rules! choose {
    ($test:expr => $yes:expr; else $no:expr) => {
        if $test { $yes } else { $no }
    };
}
