"""Which uses of a value that was never computed are guesses. Each program marks them with `# !`."""

import runpy
import sys
import textwrap
import types

import pytest
from driver import BUILD, ROOT

sys.path.insert(0, str(BUILD / "lib" / "kgate" / "python"))
from kgate._observer import lines, uses  # noqa: E402

HARMLESS = {
    "printed": "print('loss', x.item())",
    "formatted": "v = x.item()\nprint(f'{v:.3f} {math.exp(v)}', '%f' % v, '{}'.format(v))",
    "sorted by name": """
        for name, value in sorted({'loss': x.item()}.items()):
            if name != 'step':
                print(name, '#' * value)
    """,
    "dropped": "x.item()",
    "float": "print(float(x))",
    "percent": "print('%f' % x)",
    "summed": """
        total = 0
        for step in range(3):
            total += x.item() * 8
            if step % 2:
                print(total / step)
                total = 0
    """,
    "listed": """
        losses = []
        for _ in range(2):
            losses.append(x.item())
        if losses and len(losses) > 1:
            print(sum(losses) / len(losses), losses[-1], min(losses))
    """,
    "name used again": """
        for _ in range(2):
            loss = x
            unknown(loss)
            loss = loss.item()
            print(loss)
    """,
    "returned beside a size": """
        def step():
            return x.item(), 3
        loss, size = step()
        print(loss, list(range(size)))
    """,
    "in a record": """
        row = {'loss': x.item(), 'step': 2}
        if row['step'] > 1 and 'loss' in row:
            print(json.dumps(row))
    """,
    "metered": """
        class Meter:
            def __init__(self):
                self.sum, self.count = 0, 0
            def update(self, value, n=1):
                self.sum += value * n
                self.count += n
            @property
            def mean(self):
                return self.sum / self.count if self.count else 0
        meter = Meter()
        meter.update(x.item(), 4)
        logging.info('loss %s', meter.mean)
    """,
    "an attribute named as others are": """
        class Meter:
            def add(self, value):
                self.sum = value
        class Budget:
            sum = 3
            def rounds(self):
                return range(self.sum)
        Meter().add(x.item())
        if 0:
            unknown(x.sum(), math.sum)
    """,
    "in a file's name": "unknown(f'model-{x.item()}.pt')",
    "kept by a helper": """
        def note(history, loss):
            history.append(loss.item())
        history = []
        note(history, x)
        print(history)
    """,
    "tidied": "text = re.sub('0', '', str(x.item()))\nprint(text.strip())",
    "scaled": "size = 8\nprint(x.item() * size)",
    "any of those already read": "values = x.tolist()\nprint(any(v > 0 for v in values))",
    "put in each row": """
        rows = [{}]
        for i, row in enumerate(rows):
            row['loss'] = x.item()
        print(rows)
    """,
    "tested for none": "v = x.item()\nif v is not None:\n    print(v)",
    "each printed": "for i, v in enumerate(x.tolist()):\n    print([1, 2][i], v)",
    "comprehension": "print([round(v, 2) for v in x.tolist()])",
    "accuracy": "right = 0\nright += x.item() == 1\nprint(right)",
    "in a dataclass": """
        @dataclasses.dataclass
        class Row:
            step: int
            loss: float
        row = Row(1, x.item())
        print(range(row.step), row.loss)
    """,
}

GUESSES = {
    "truth": "if x:  # !\n    pass",
    "index of a list": "[1, 2][x]  # !",
    "condition": "if x.item() > 0:  # !\n    pass",
    "float": "v = float(x)\nwhile v > 1:  # !\n    pass",
    "nan check": "v = x.item()\nif math.isnan(v):  # !\n    pass",
    "range": "n = int(x)\nfor _ in range(n):  # !\n    pass",
    "slice": "n = x.item() + 1\n'abc'[:n]  # !",
    "repeated list": "[0] * x.item()  # !",
    "assertion": "assert x.item() < 5  # !",
    "short circuit": "x.item() and print()  # !",
    "choice": "print(1 if x.item() else 2)  # !",
    "filter": "[v for v in x.tolist() if v]  # !",
    "element": "sizes = x.tolist()\nrange(sizes[0])  # !",
    "unpacked": "a, b = x.tolist()\nrange(b)  # !",
    "spread": "range(*x.tolist()[:1])  # !",
    "given away": "v = x.item()\nunknown(v)  # !",
    "by keyword": "unknown(size=x.item())  # !",
    "key": "{1: 2}[x.item()]  # !",
    "member of a set": "len({x.item()})  # !",
    "text": "if 'nan' in str(x.item()):  # !\n    pass",
    "searched text": "if unknown('stop', str(x.tolist())):  # !\n    pass",
    "walrus": "if (v := x.item()):  # !\n    pass",
    "matched": "match x.item():  # !\n    case 1:\n        pass",
    "next round": """
        last = 0
        for _ in range(2):
            if last:  # !
                pass
            last = x.item()
    """,
    "best so far": """
        best = 9
        best = min(best, x.item())
        if best < 1:  # !
            pass
    """,
    "returned": """
        def length():
            return x.item()
        def outer():
            return {'n': length()}
        range(outer()['n'])  # !
    """,
    "passed": """
        def check(name, value):
            if value > 1:  # !
                print(name)
        check('loss', x.item())
    """,
    "a logger that branches": """
        def log(**values):
            for key, value in values.items():
                if value:  # !
                    print(key)
        log(loss=x.item())
    """,
    "attribute": """
        class Stopper:
            def note(self, loss):
                self.last = loss
            def done(self):
                return self.last < 0.1
        stopper = Stopper()
        stopper.note(x.item())
        if stopper.done():  # !
            pass
    """,
    "inherited attribute": """
        class Base:
            def stops(self):
                return range(self.size)  # !
        class Middle(Base):
            pass
        class Leaf(Middle):
            def note(self):
                self.size = x.item()
        Leaf().note()
    """,
    "global": """
        def read():
            global size
            size = x.item()
        read()
        range(size)  # !
    """,
    "closure": """
        def outer():
            def inner():
                return range(size)  # !
            size = x.item()
            inner()
        outer()
    """,
    "kept by a helper": """
        def note(into):
            into.append(x.item())
        sizes = []
        note(sizes)
        range(sizes[0])  # !
    """,
    "another name": """
        sizes = []
        alias = sizes
        alias.append(x.item())
        range(sizes[0])  # !
    """,
    "called": """
        class Length:
            def __call__(self):
                return x.item()
        range(Length()())  # !
    """,
    "yielded": "def sizes():\n    yield x.item()  # !\nlist(sizes())",
    "repeats of a named list": "one = [0]\nfor _ in one * x.item():  # !\n    pass",
    "repeats of a given list": "def grow(items):\n    return items * x.item()  # !\ngrow([0])",
    "tokenized again": "ids = unknown(str(x.tolist()))  # !",
    "softmax": "v = x.item()\nif 0:\n    unknown.log_softmax(v)  # !",
    "filtered": "print(len(list(filter(lambda _: x.item() > 0, [1]))))  # !",
    "filtered by name": "def keeps(_):\n    return x.item()\nkept = [*filter(keeps, [1])]  # !",
    "reads until one is true": "print(any(x.item() > 0 for _ in range(3)))  # !",
    "percent, tested": "if 'nan' in '%f' % x:  # !\n    pass",
    "getattr": "unknown.size = x.item()\nrange(getattr(unknown, 'size'))  # !",
    "written to out": "a = [0]\nv = x.item()\nif 0:\n    math.exp(v, out=a)\nrange(a[0])  # !",
    "kept by a thread": """
        def work(into):
            into.append(x.item())  # !
        threading.Thread(target=work, args=([],)).run()
    """,
    "in a list that was looked up": """
        state = {'sizes': []}
        sizes = state.get('sizes')
        sizes.append(x.item())
        range(state['sizes'][0])  # !
    """,
    "in each list of a dict": """
        state = {'sizes': []}
        for name, sizes in state.items():
            sizes.append(x.item())
        range(state['sizes'][0])  # !
    """,
    "best of sorted": "_, n = sorted([(x.item(), 1), (x.item(), 2)])[0]\nrange(n)  # !",
    "sorted in place by a key": """
        beams = [{'score': x.item(), 'size': 2}]
        beams.sort(key=lambda beam: beam['score'])
        range(beams[0]['size'])  # !
    """,
    "sorted by a lookup": "v = x.tolist()\nrange(sorted([0, 1], key=v.__getitem__)[0])  # !",
    "keys of a dict": "experts = dict(zip(x.tolist(), 'ab'))  # !",
    "values of a dict": "done = dict(zip('ab', x.tolist()))\nif done['a']:  # !\n    pass",
    "repeats in place": "one = [0]\none *= x.item()  # !",
    "repeats of text": "for _ in 'a' * x.item():  # !\n    pass",
    "two uses": "v = x.item()\nprint(v)\nrange(v)  # !\nif v:  # !\n    pass",
    "set on one branch": """
        v = 0
        if unknown():
            v = x.item()
        range(v)  # !
    """,
}


@pytest.fixture(autouse=True)
def other_tests_are_not_the_program(monkeypatch):
    owner = lines.owner
    monkeypatch.setattr(
        lines, "owner", lambda file: lines.PLUMBING if file.startswith(f"{ROOT}/") else owner(file)
    )


class Unknown:
    """Stands for a tensor, and follows each read as the observer does."""

    def __init__(self):
        self.lines = set()

    def read(self):
        frames = list(lines.stack(sys._getframe(2)))
        self.lines |= {use.number for use in uses.of_value(frames)}
        return 1

    def item(self):
        return self.read()

    def tolist(self):
        return [self.read()] * 2

    def __bool__(self):
        return bool(self.read())

    def __float__(self):
        return float(self.read())

    def __index__(self):
        return self.read()


def doubtful_lines(tmp_path, program):
    path = tmp_path / "program.py"
    path.write_text(
        "import dataclasses, json, logging, math, re, threading\n" + textwrap.dedent(program)
    )
    x = Unknown()
    runpy.run_path(str(path), {"x": x, "unknown": lambda *_, **__: True})
    marked = {n for n, line in enumerate(path.read_text().split("\n"), 1) if "# !" in line}
    return x.lines, marked


@pytest.mark.parametrize("name", HARMLESS)
def test_a_value_that_is_only_logged_is_no_guess(tmp_path, name):
    assert doubtful_lines(tmp_path, HARMLESS[name]) == (set(), set())


@pytest.mark.parametrize("name", GUESSES)
def test_a_value_that_decides_something_is_a_guess_on_that_line(tmp_path, name):
    found, marked = doubtful_lines(tmp_path, GUESSES[name])
    assert found == marked != set()


def test_a_use_in_another_of_the_programs_files_is_found(tmp_path, monkeypatch):
    helper = tmp_path / "stopping.py"
    helper.write_text("def stops(loss):\n    if loss < 1:\n        return True\n")
    module = types.ModuleType("stopping")
    vars(module).update(runpy.run_path(str(helper)))
    monkeypatch.setitem(sys.modules, "stopping", module)
    assert doubtful_lines(tmp_path, "\nimport stopping\nstopping.stops(x.item())")[0] == {2}


def test_a_read_whose_source_is_gone_is_a_guess():
    x = Unknown()
    exec(compile("print(x.item())", "gone.py", "exec"), {"x": x})
    assert x.lines == {1}
