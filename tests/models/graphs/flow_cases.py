"""Graphs with control flow, functions, tensor arrays and lists, tables and changing sizes.

Each function fills a graph and returns its outputs and the inputs of several runs.
"""

import numpy as np

from models.graphs.builder import BOOL, FLOAT, INT, STRING, Graph, shape, wave

CASES = {}
ELEMENTS = {"element_dtype": FLOAT}
COUNTS = [{"x": wave(2), "n": np.array(n)} for n in (3, 0, 1, 5)]
CHOICES = [{"x": wave(2), "p": np.array(p)} for p in (True, False, True)]


def case(build, name=None):
    g = Graph()
    CASES[name or build.__name__] = (g, *build(g))


def cell(g, x):
    """Enough pure nodes to be compiled."""
    return g.Tanh(g.Add(g.Mul(x, [0.5, -1.5]), [0.25, 1.0]))


@case
def switch_and_merge(g):
    sides = g.Switch(g.input("x"), g.input("p", BOOL))
    return [g.Neg(g.Merge(cell(g, sides), g.Exp(g.Square(g.Sin(sides + ":1")))))], CHOICES


@case
def nested_switches(g):
    outer = g.Switch(g.input("x"), g.input("p", BOOL))
    inner = g.Switch(outer + ":1", g.Greater(g.Sum(outer + ":1", [0]), 0.0))
    taken = g.Merge(g.Neg(inner), cell(g, inner + ":1"))
    runs = [{"x": x, "p": np.array(p)} for x in (wave(2), -wave(2)) for p in (True, False)]
    return [g.Merge(g.Square(outer), taken)], runs


@case
def branch_by_control_edge(g):
    x, p = g.input("x"), g.input("p", BOOL)
    sides = g.Switch(p, p)
    otherwise, then = g.Identity(sides), g.Identity(sides + ":1")
    return [g.Merge(cell(g, g.Neg(x, "^" + otherwise)), g.Identity(x, "^" + then))], CHOICES


@case
def merge_with_a_constant(g):
    sides = g.Switch(g.input("x"), g.input("p", BOOL))
    return [g.Identity(g.Merge(g.Neg(sides + ":1"), [7.0, 8.0]))], CHOICES


@case
def merge_that_waits_for_one_branch(g):
    """How TensorFlow 2 lowers an If that must run even when its outputs are not used."""
    x, p = g.input("x"), g.input("p", BOOL)
    sides = g.Switch(x, p)
    pivots = [g.const(0), g.const(1)]
    executed = g.Merge(*pivots, "^" + g.Neg(sides))
    return [g.Identity(cell(g, x), "^" + executed)], CHOICES


@case
def frame_loop(g):
    exits = g.frame_loop(
        "while",
        [0, g.input("x")],
        lambda i, x, n, w: g.Less(i, n),
        lambda i, x, n, w: [g.Add(i, 1), g.Add(cell(g, x), w)],
        [g.input("n", INT), [0.5, 0.25]],
    )
    return [g.Identity(name) for name in exits], COUNTS


@case
def nested_frame_loops(g):
    def outer_body(i, x, n):
        _, y = g.frame_loop(
            "inner",
            [g.Sub(i, i), x],
            lambda j, y, i: g.LessEqual(j, i),
            lambda j, y, i: [g.Add(j, 1), cell(g, y)],
            [i],
        )
        return [g.Add(i, 1), g.Neg(y)]

    starts, limit = [0, g.input("x")], [g.input("n", INT)]
    exits = g.frame_loop("outer", starts, lambda i, x, n: g.Less(i, n), outer_body, limit)
    return [g.Identity(exits[1])], COUNTS


@case
def switch_in_a_frame_loop(g):
    def body(i, x, n):
        sides = g.Switch(x, g.Equal(g.FloorMod(i, 2), 0))
        return [g.Add(i, 1), g.Merge(cell(g, sides), g.Neg(sides + ":1"))]

    starts, limit = [0, g.input("x")], [g.input("n", INT)]
    exits = g.frame_loop("while", starts, lambda i, x, n: g.Less(i, n), body, limit)
    return [g.Identity(exits[1])], COUNTS


@case
def frame_loop_in_a_branch(g):
    sides = g.Switch(g.input("x"), g.input("p", BOOL))
    [grown] = g.frame_loop(
        "while",
        [g.Abs(sides + ":1")],
        lambda x: g.Less(g.Sum(x, [0]), 20.0),
        lambda x: [g.Add(x, x)],
    )
    return [g.Identity(g.Merge(g.Neg(sides), grown))], CHOICES


@case
def frame_loop_with_tensor_arrays(g):
    options = {"dtype": FLOAT, "element_shape": shape(2), "clear_after_read": True}
    source, target = g.TensorArrayV3(3, **options), g.TensorArrayV3(3, **options)
    filled = g.TensorArrayScatterV3(source, [2, 0, 1], g.input("x"), source + ":1", T=FLOAT)

    def body(i, flow, source, filled, target):
        row = cell(g, g.TensorArrayReadV3(source, i, filled, dtype=FLOAT))
        return [g.Add(i, 1), g.TensorArrayWriteV3(target, i, row, flow)]

    _, flow = g.frame_loop(
        "map", [0, target + ":1"], lambda i, *_: g.Less(i, 3), body, [source, filled, target]
    )
    indices = g.Range(0, g.TensorArraySizeV3(target, flow), 1, Tidx=INT)
    return [g.TensorArrayGatherV3(target, indices, flow, dtype=FLOAT)], [{"x": wave(3, 2)}] * 2


@case
def tensor_array_split_and_concat(g):
    array = g.TensorArrayV3(0, dtype=FLOAT, element_shape=shape(2, 3), dynamic_size=True)
    flow = g.TensorArraySplitV3(array, g.input("x"), [2, 2], array + ":1", T=FLOAT)
    joined = g.Neg(g.TensorArrayConcatV3(array, flow, dtype=FLOAT))
    closed = g.TensorArrayCloseV3(array, "^" + joined)
    return [joined, g.TensorArraySizeV3(array, flow, "^" + closed)], [{"x": wave(4, 3)}]


def if_case(op):
    def build(g):
        then = g.define("Then", 2, lambda f, x, w: [cell(f, f.Mul(x, w)), f.Neg(w) + ":y:0"])
        otherwise = g.define("Else", 2, lambda f, x, w: [f.Neg(x), f.Add(x, w)])
        inputs = g.input("p", BOOL), g.input("x"), [2.0, 3.0]
        result = g.node(op, *inputs, then_branch=then, else_branch=otherwise)
        return [result, result + ":1"], CHOICES

    return build


def while_case(op):
    def build(g):
        condition = g.define("cond", 4, lambda f, i, n, x, w: [f.Less(i, n)])
        body = g.define(
            "body", 4, lambda f, i, n, x, w: [f.Add(i, 1), n, cell(f, f.MatMul(x, w)), w]
        )
        row = g.ExpandDims(g.input("x"), 0)
        loop = g.node(op, 0, g.input("n", INT), row, wave(2, 2), cond=condition, body=body)
        return [g.Identity(loop), g.Neg(loop + ":2")], COUNTS

    return build


for make, ops in [(if_case, ("If", "StatelessIf")), (while_case, ("While", "StatelessWhile"))]:
    for op in ops:
        case(make(op), op)


@case
def while_with_growing_shapes_and_an_if(g):
    keep = g.define("keep", 1, lambda f, x: [f.Neg(x)])
    grow = g.define("grow", 1, lambda f, x: [f.ConcatV2(x, f.Square(f.Sin(x)), 0, N=2)])

    def step(f, i, n, x):
        grown = f.If(f.Less(i, 3), x, then_branch=grow, else_branch=keep)
        return [f.Add(i, 1), n, f.Cos(f.Add(f.Abs(grown), 1.0))]

    condition = g.define("cond", 3, lambda f, i, n, x: [f.Less(i, n)])
    body = g.define("body", 3, step)
    loop = g.While(0, g.input("n", INT), g.input("x"), cond=condition, body=body)
    return [g.Identity(loop + ":2")], COUNTS


@case
def while_with_tensor_lists(g):
    def step(f, i, source, target):
        row = f.TensorListGetItem(source, i, [2], **ELEMENTS)
        stored = f.TensorListSetItem(f.Identity(target), i, cell(f, row), **ELEMENTS)
        return [f.Add(i, 1), source, stored]

    loop = g.StatelessWhile(
        0,
        g.TensorListFromTensor(g.input("x"), [2], **ELEMENTS),
        g.TensorListReserve(-1, 3, **ELEMENTS),
        cond=g.define("cond", 3, lambda f, i, rows, _: [f.Less(i, f.TensorListLength(rows))]),
        body=g.define("body", 3, step),
    )
    runs = [{"x": wave(rows, 2)} for rows in (3, 1, 3)]
    return [g.TensorListStack(loop + ":2", [-1], **ELEMENTS)], runs


@case
def tensor_list_as_a_stack(g):
    x = g.input("x")
    stack = g.EmptyTensorList([2], -1, **ELEMENTS)
    stack = g.TensorListPushBack(g.TensorListPushBack(stack, x, **ELEMENTS), g.Neg(x), **ELEMENTS)
    top = g.TensorListPopBack(stack, [2], **ELEMENTS)
    reserved = g.TensorListReserve([2], 4, **ELEMENTS)
    lengths = [g.TensorListLength(stack, "^" + top), g.TensorListLength(reserved)]
    return [top, *lengths], [{"x": wave(2)}] * 2


@case
def tensor_list_scatter_split_and_join(g):
    x = g.input("x")
    joining = {"element_shape": shape(2), **ELEMENTS}
    scattered = g.TensorListScatter(x, [2, 0, 1], [2], **ELEMENTS)
    bounded = g.TensorListScatterV2(x, [1, 2, 0], [-1], 5, **ELEMENTS)
    return [
        g.TensorListGather(scattered, [1, 1, 0, 2], [2], **ELEMENTS),
        g.TensorListConcat(g.TensorListResize(bounded, 2), **joining),
        g.TensorListConcatV2(g.TensorListSplit(g.Neg(x), [2], [1, 1, 1], **ELEMENTS), **joining),
        g.TensorListGather(g.EmptyTensorList([2], -1, **ELEMENTS), [0], [2], **ELEMENTS),
    ], [{"x": wave(3, 2)}]


@case
def named_outputs_in_a_function(g):
    def body(f, x, text):
        top = f.TopKV2(x, 1, sorted=True)
        words = f.StringSplit(text, np.array(" "))
        return [f.Identity(top + ":indices:0"), f.Identity(words + ":values:0")]

    branch = g.define("branch", 2, body)
    call = g.If(True, g.input("x"), ["a b"], then_branch=branch, else_branch=branch)
    return [call, call + ":1"], [{"x": wave(3)}]


def table_with(g, version, fill, keys, values, dtypes):
    """Fill a table in the initializer; give the initializer and the table's name."""
    start = Graph("init/", g.weights)
    table = start.node("HashTable" + version, name="table", **dtypes)
    filled = start.node(fill + version, table, keys, values)
    g.extras["modelInitializer"] = start.topology()
    return filled


def table_case(version, fill):
    def build(g):
        dtypes = {"key_dtype": STRING, "value_dtype": {"type": "DT_INT64"}}
        table_with(g, version, fill, ["cat", "dog", "cat"], [1, 2, 3], dtypes)
        table = g.node("HashTable" + version, name="table", **dtypes)
        found = g.node("LookupTableFind" + version, table, g.input("words", STRING), -1)
        runs = [{"words": np.array(words)} for words in ([["dog", "?"], ["cat", "dog"]], ["?"])]
        return [found, g.node("LookupTableSize" + version, table)], runs

    return build


for version in ("", "V2"):
    for fill in ("InitializeTable", "LookupTableImport"):
        case(table_case(version, fill), fill + version)


@case
def table_captured_through_signatures(g):
    dtypes = {"key_dtype": INT, "value_dtype": STRING}
    filled = table_with(g, "V2", "LookupTableImport", [4, 7], ["four", "seven"], dtypes)
    handle = g.input("handle", {"type": "DT_RESOURCE"})
    g.LookupTableFindV2(handle, g.input("keys", INT), np.array("none"), name="found")
    g.extras["initializerSignature"] = {"outputs": {filled: {"name": filled, "resourceId": 12}}}
    g.extras["signature"] = {
        "inputs": {"ids": {"name": "keys:0"}, "unknown": {"name": "handle:0", "resourceId": 12}},
        "outputs": {"words": {"name": "found:0"}},
    }
    return ["words"], [{"ids": np.array([7, 5, 4])}, {"ids": np.array([4])}]


@case
def sizes_that_depend_on_data(g):
    x = g.input("x")
    kept = g.GatherNd(g.Exp(g.Neg(g.Neg(x))), g.Where(g.Greater(x, 0.0)))
    missing = g.Sub(g.Shape(x), g.Shape(kept))
    padded = g.ConcatV2(g.Sqrt(kept), g.Fill(missing, -1.0, T=FLOAT), 0, N=2)
    runs = [{"x": wave(6) + shift} for shift in (0, 1, -9, 0, 0, 1)]
    return [g.Reshape(padded, g.ConcatV2([1], g.Shape(x), 0, N=2))], runs


@case
def shapes_that_depend_on_data(g):
    x = g.Reshape(g.Exp(g.input("x")), g.Pack(g.input("n", INT), -1))
    runs = [{"x": wave(6), "n": np.array(n)} for n in (2, 3, 2, 6)]
    return [g.Softmax(g.Neg(g.Square(x)))], runs


@case
def bytes_of_text_joined_and_hashed(g):
    single_bytes = g.StringSplit(g.input("text", STRING), np.array("")) + ":1"
    padded = g.ConcatV2(single_bytes, ["", "\ufeffa"], 0, N=2)
    runs = [{"text": np.array([text])} for text in ("aé日", "")]
    return [g.StringToHashBucketFast(padded, num_buckets=1000)], runs


@case
def strings_among_numbers(g):
    best = g.ArgMax(g.Softmax(g.Neg(g.input("x"))), -1)
    labels = g.GatherNd(g.Reshape(g.input("names", STRING), [-1]), g.ExpandDims(best, 1))
    runs = [{"x": x, "names": np.array([["a", "b", "c"]])} for x in (wave(2, 3), -wave(2, 3))]
    return [g.Tile(g.ExpandDims(labels, 0), [2, 1]), best], runs
