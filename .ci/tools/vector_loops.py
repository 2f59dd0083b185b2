"""Says whether a program's AVX2 kernels do packed 256-bit arithmetic in a loop.

Usage: vector_loops.py PROGRAM floats|pixels
It prints `vector` or `scalar` and the counts, and fails if the program has no AVX2 kernel.
"""

import re
import subprocess
import sys

# Additions of floats may only be joining lanes, and those of 64-bit integers may only be making indices.
ARITHMETIC = {
    "floats": re.compile(r"v(mul|fn?m(add|sub)\d+)p[sd] .*%ymm"),
    "pixels": re.compile(r"vp(add[wd]|maddubsw|maddwd) .*%ymm"),
}

# The instructions of a function, by rising address.
Code = dict[int, str]


def avx2_kernels(program: str) -> list[Code]:
    command = ["objdump", "--disassemble", "--demangle", "--no-show-raw-insn", program]
    listing = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout
    return [
        {int(address, 16): text for address, text in re.findall(r"^ *([0-9a-f]+):\t(.*)", function, re.MULTILINE)}
        for function in listing.split("\n\n")
        if re.match(r"[0-9a-f]+ <.*batch.*(avx2|lockstep)", function)
    ]


def successors(code: Code) -> dict[int, list[int]]:
    """Where control goes from each instruction. A call ends a path, since one that panics does not come back."""
    addresses = list(code)
    graph = {}
    for at, (address, text) in enumerate(code.items()):
        jump = re.match(r"j\w+ +([0-9a-f]+)\b", text)
        targets = [int(jump[1], 16)] if jump else []
        if not re.match(r"(\w+ +)?(jmp|ret|call|ud2|int3)", text):
            targets += addresses[at + 1 : at + 2]
        graph[address] = [target for target in targets if target in code]
    return graph


def is_on_a_cycle(start: int, graph: dict[int, list[int]]) -> bool:
    seen: set[int] = set()
    pending = list(graph[start])
    while pending:
        address = pending.pop()
        if address not in seen:
            seen.add(address)
            pending += graph[address]
    return start in seen


def count_in_loops(code: Code, kind: str) -> int:
    """How many instructions of that kind are in a loop. A jump backwards does not always make one.

    >>> wide, narrow = "vmulpd %ymm0,%ymm1,%ymm1", "vmulpd %xmm0,%xmm1,%xmm1"
    >>> count_in_loops({0: wide, 1: wide, 2: narrow, 3: "jne    1 <f+0x1>", 4: wide}, "floats")
    1
    >>> count_in_loops({0: "je     3 <f+0x3>", 1: wide, 2: "ret", 3: "jmp    1 <f+0x1>"}, "floats")
    0
    >>> count_in_loops({0: wide, 1: "call   *0x8(%rip)", 2: "jmp    0 <f>"}, "floats")
    0
    """
    graph = successors(code)
    return sum(is_on_a_cycle(address, graph) for address, text in code.items() if ARITHMETIC[kind].match(text))


def main() -> None:
    program, kind = sys.argv[1:]
    counts = [count_in_loops(code, kind) for code in avx2_kernels(program)]
    if not counts:
        sys.exit(f"{program} has no function of batch with `avx2` in its name")
    print("vector" if any(counts) else "scalar", counts)


if __name__ == "__main__":
    main()
