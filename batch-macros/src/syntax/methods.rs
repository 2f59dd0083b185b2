//! The one table of what the name of a method, function or macro suggests.
//!
//! A name is only a guess. Whoever acts on one has a type confirm it, or has rustc or the runtime catch a wrong guess.

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    /// It takes `&mut self`, in the standard library and ndarray.
    Mutates,
    /// It does where its result is thrown away: an integer's `rotate_left` returns one.
    MutatesAsStatement,
    /// It may, so that a failure to borrow deserves an explanation.
    MayMutate,
    /// It takes `&self`, in the standard library.
    OnlyReads,
    /// It adds to the end of a sequence.
    Appends,
    /// It asks for a size, which writing elements does not change.
    AsksShape,
    /// It gives the same for the same integers or range, and has no effect.
    Pure,
    /// One of those, whose result may be of any type.
    Converts,
    /// A variant of the prelude.
    Constructs,
    /// A value or a constructor of the standard library or image that has no type by itself.
    Generic,
    /// A container of the standard library.
    Collects,
    /// Its result may wrap around.
    Wraps,
    /// It takes some nanoseconds at most. This moves the blocks of a float reduction, and so its bits.
    Light,
    /// It becomes a few instructions, with no call.
    Inlined,
    /// A method of all primitive numbers that have it, which becomes a few instructions.
    OfNumbers,
    /// The same, of floats alone.
    OfFloats,
    /// A method of floats that the C library computes, and `batch::math` too.
    Elementary,
    /// One of those that still calls the standard library, for huge angles.
    Circular,
    /// A function of a numeric type that takes nothing.
    Constants,
    /// It gives a container's length.
    Measures,
    /// In a header, its iterator is made anew from the receiver, because it cannot be split once it exists.
    Iterates,
    /// On an array, it stands for an indexed access that writes.
    WritesPart,
    /// In a header, it gives the pixels or the rows of an image.
    OverPixels,
    /// In a header, it cuts a slice into pieces.
    Chunks,
    /// Its result may borrow from its receiver.
    Lends,
    /// Its result does not, and it leaves its receiver as it is.
    Copies,
    /// An adaptor that gives some of the same items.
    Selects,
    /// One of those that a range of a grid, a device or a proof may have.
    AdaptsRange,
    /// A macro of a logging crate, in which `key = value` assigns nothing.
    TakesKeys,
    /// A macro that formats its arguments, and so only borrows them.
    Prints,
    /// A method that has an effect through a shared reference.
    Signals,
    /// Only a cell, a lock, an atomic or a channel has it, and changes through it.
    Unlocks,
    /// In the standard library it only looks at its operands, and does not panic.
    Looks,
    /// It gives elements of its receiver.
    Picks,
    /// On a variable, it advances an iterator.
    Advances,
    /// It uses up an iterator, and what it returns holds no closure.
    Consumes,
    /// What it returns has no type until it is used.
    ReturnsAnyType,
    /// A type whose value changes through a shared reference.
    ChangesShared,
    /// A macro that may return an error.
    Bails,
    /// It replaces all that a container holds.
    Overwrites,
    /// A variable that holds scratch.
    NamesScratch,
    /// A method that an `Rc` has itself, in the standard library.
    OfPointers,
}

/// A `*` at either end of a name stands for any text.
const TABLE: &[(Role, &str)] = &[
    (
        Role::Mutates,
        "*_mut *_inplace sort* select_nth* add_assign append assign clear clone_from clone_from_slice copy_from_slice \
         copy_within dedup div_assign drain entry extend extend_from_slice fill fill_with get_or_insert \
         get_or_insert_with make_ascii_lowercase make_ascii_uppercase mul_assign pop pop_back pop_front push push_back \
         push_front push_str reserve resize resize_with retain scaled_add sub_assign swap_remove swap_with_slice truncate",
    ),
    (Role::MutatesAsStatement, "insert remove replace reverse rotate_left rotate_right swap take"),
    (Role::MayMutate, "next* gen* r#gen* random* sample*"),
    (Role::OnlyReads, "len is_* iter get first last contains* clone to_* lock borrow borrow_mut"),
    (Role::Appends, "push push_back push_str extend extend_from_slice append"),
    (Role::AsksShape, "len is_empty nrows ncols ndim dim raw_dim shape len_of width height dimensions"),
    (Role::Pure, "min max pow abs from into clone saturating_sub div_ceil rev step_by Axis"),
    (Role::Converts, "from into clone"),
    (Role::Constructs, "Some Ok Err"),
    (
        Role::Generic,
        "None Some Ok Err PhantomData Wrapping Saturating Reverse Included Excluded Unbounded Rgb Rgba Luma LumaA",
    ),
    (Role::Collects, "Vec VecDeque String BinaryHeap BTreeMap BTreeSet HashMap HashSet LinkedList"),
    (Role::Wraps, "wrapping_add wrapping_add_signed wrapping_sub wrapping_mul"),
    (
        Role::Light,
        "abs min max clamp sqrt powi mul_add recip signum copysign floor ceil round trunc from into len sin cos exp ln \
         hypot is_nan is_finite",
    ),
    (
        Role::Inlined,
        "abs abs_diff min max clamp sqrt powi mul_add recip signum copysign floor ceil round trunc from into len is_nan \
         is_finite to_bits from_bits wrapping_* saturating_* rotate_* push push_back",
    ),
    (
        Role::OfNumbers,
        "abs abs_diff min max clamp signum pow count_ones wrapping_add wrapping_sub wrapping_mul saturating_add \
         saturating_sub",
    ),
    (Role::OfFloats, "sqrt powi mul_add recip copysign floor ceil round trunc is_nan is_finite"),
    (Role::Elementary, "exp exp2 exp_m1 ln ln_1p log2 log10 powf cbrt sin cos tan atan2 tanh"),
    (Role::Circular, "sin cos sin_cos tan"),
    (Role::Constants, "zero one default infinity neg_infinity max_value min_value epsilon"),
    (Role::Measures, "len nrows ncols"),
    (
        Role::Iterates,
        "iter iter_mut indexed_iter indexed_iter_mut axis_iter axis_iter_mut outer_iter outer_iter_mut rows rows_mut \
         columns columns_mut",
    ),
    (
        Role::WritesPart,
        "swap get_mut put_pixel get_pixel_mut row_mut column_mut rows_mut columns_mut view_mut index_axis_mut slice_mut",
    ),
    (Role::OverPixels, "pixels pixels_mut enumerate_pixels enumerate_pixels_mut rows rows_mut"),
    (
        Role::Chunks,
        "chunks chunks_mut chunks_exact chunks_exact_mut rchunks rchunks_mut rchunks_exact rchunks_exact_mut windows",
    ),
    (
        Role::Lends,
        "as_* *_mut trim* strip_* split* rsplit* iter get first last keys values lines chunks* \
         windows entry borrow deref lock view row column slice peek bytes chars char_indices channels pixels \
         index_axis axis_iter outer_iter lanes",
    ),
    (
        Role::Copies,
        "to_* is_* clone cloned copied collect count sum product len parse map filter_map fold any all contains* \
         starts_with ends_with join concat position",
    ),
    (Role::Selects, "rev skip take clone filter step_by"),
    (Role::AdaptsRange, "rev step_by"),
    (Role::Prints, "print* eprint* write* dbg trace debug info warn error event log"),
    (Role::TakesKeys, "trace debug info warn error event log span *_span record_all"),
    (
        Role::Signals,
        "fetch_* store swap compare_exchange* lock try_lock write* send try_send notify_* get_or_init call_once",
    ),
    (Role::Unlocks, "borrow_mut fetch_* store compare_exchange* lock try_lock send try_send"),
    (Role::ChangesShared, "*Cell Mutex RwLock Atomic* Once*"),
    (
        Role::Looks,
        "all any as_bytes as_ref as_slice as_str bytes chars checked_* cloned cmp contains contains_key copied \
         count_ones ends_with eq first get is_alphabetic is_ascii* is_infinite is_sign_* is_some_and iter last ne \
         partial_cmp powf starts_with to_owned to_string to_vec total_cmp unsigned_abs unwrap_or",
    ),
    (Role::Bails, "bail* *_bail ensure* *_ensure whatever"),
    (Role::Overwrites, "assign clear clone_from clone_from_slice copy_from_slice fill fill_with"),
    (Role::NamesScratch, "scratch* *scratch work* *work tmp* *tmp temp *_temp buf* *buf *buffer stack"),
    (
        Role::OfPointers,
        "as_ref borrow borrow_mut clone clone_into cmp deref eq fmt ge gt hash into le lt ne partial_cmp to_owned \
         to_string try_into type_id",
    ),
    (Role::Picks, "first last get iter"),
    (Role::Advances, "all any"),
    (Role::Consumes, "all any count position product sum"),
    (
        Role::ReturnsAnyType,
        "as_mut as_ref borrow* cast collect expect gen* r#gen* into parse product random* sample* sum try_into \
         unwrap* unzip",
    ),
];

impl Role {
    pub fn has(self, name: impl ToString) -> bool {
        let name = name.to_string();
        let fits = |pattern: &str| match (pattern.strip_prefix('*'), pattern.strip_suffix('*')) {
            (Some(end), _) => name.ends_with(end),
            (_, Some(start)) => name.starts_with(start),
            _ => name == pattern,
        };
        TABLE.iter().any(|(role, names)| *role == self && names.split(' ').any(fits))
    }
}

/// What two numbers are joined by.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operator {
    Add,
    Sub,
    Mul,
    Div,
    Rem,
    Shl,
    Shr,
    Min,
    Max,
}

/// The methods that stand for an operator.
pub fn operator(name: &str) -> Option<Operator> {
    Some(match name {
        "wrapping_add" | "wrapping_add_signed" => Operator::Add,
        "wrapping_sub" => Operator::Sub,
        "wrapping_mul" => Operator::Mul,
        "min" => Operator::Min,
        "max" => Operator::Max,
        _ => return None,
    })
}
