"""What the functions of other libraries are known to do with an argument, by their name.

A function that is in none of these sets may branch on it.
"""

import re

# Their result is a tensor's value.
READING = {"item", "tolist", "numpy", "float", "int", "bool", "complex"}

# Their result depends on the argument, and nothing else does.
PURE = READING | {
    *("abs", "round", "sum", "min", "max", "pow", "divmod", "any", "all"),
    *("exp", "log", "log2", "log10", "log1p", "sqrt", "floor", "ceil", "fabs", "fsum", "prod"),
    *("mean", "fmean", "nanmean", "average", "median", "std", "stdev", "var", "percentile"),
    *("isnan", "isinf", "isfinite", "isclose", "allclose", "argmax", "argmin", "clip"),
    *("array", "asarray", "concatenate", "stack", "float32", "float64", "fromarray"),
    *("tensor", "as_tensor", "from_numpy", "DataFrame", "Series"),
}
# These keep a container as it is.
COPYING = {"list", "tuple", "dict", "sorted", "reversed", "deque", "copy", "deepcopy"}
TEXTUAL = {"str", "repr", "format", "join", "dumps", "pformat", "decode", "batch_decode", "tobytes"}
# Given text, these make other text, or a file, of it. Any other may be a tokenizer.
TAKING_TEXT = {"open", "Path", "sub", "replace", "fill", "shorten", "indent", "dedent", "loads"}
# These keep, order or stop at items by what a function says of them.
CHOOSING = {"filter", "filterfalse", "takewhile", "dropwhile", "groupby", "sorted", "sort"}
STOPPING_EARLY = {"any", "all", "next"}
# These look at the type or the shape.
BLIND = {"isinstance", "type", "id", "hasattr", "shape", "dtype", "ndim", "size", "keys"}
STORING = {"append", "appendleft", "insert", "extend", "update", "setdefault"}
# The size of their result depends on the values.
SIZING = {"nonzero", "compress", "repeat", "unique", "index", "searchsorted", "bincount"}
SIZING |= {"argwhere", "masked_select", "repeat_interleave", "unique_consecutive"}
# A tensor's methods that take a size, even where the program has a function of the same name.
TAKING_SIZES = {"view", "reshape", "expand", "narrow", "split", "chunk", "topk", "select", "repeat"}

_LOGGING = re.compile(
    r"p?print|debug|info|warn(ing)?|error|critical|exception|write(rows?|lines|_text)?|dump"
    r"|save(?!_for_).*|log(_(?!softmax|sigmoid|prob|normal|ndtr)\w+)?"
    r"|report|plot|bar|hist|imshow|add_(scalars?|histogram|image|text)|set_(postfix|description).*"
    r"|\w*(Error|Exception)"
)


def is_logging(name: str) -> bool:
    return _LOGGING.fullmatch(name) is not None
