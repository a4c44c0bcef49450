"""How far each stage of a frame is from what the processor could do."""
import re
from collections import Counter, defaultdict
from fnmatch import fnmatch
from pathlib import Path

from harness import Bench, Table, run
from yardstick_scenes import yardstick_scene

VECTORS = 1920 * 1080 / 16
SAMPLES_A_SECOND, SAMPLED_FRAMES, COUNTED_FRAMES = 10000, 61, 3

# The first that matches a source file has it.
STAGES = {
    "Rasterizing the view and three shadow maps": ("raster/*", "shadows/page.*", "passes/visibility.*"),
    "Positions, normals and materials": ("passes/surface.*", "passes/part.*", "passes/material.*"),
    "Two textures, and bending normals": ("shading/maps.*",),
    "Shadow lookups": ("shadows/*",),
    "Direct light": ("passes/direct_light.*",),
    "Sky light": ("shading/sky*", "passes/*_sky.*", "passes/background.*"),
    "Loading points, the tone curve and sRGB": ("passes/batch.*", "passes/resolve.*"),
}

# What a core of AMD's Zen 5 can begin in a cycle, and the instructions that need it.
UNITS = {
    "instructions": (8, r""),
    "vector operations": (4, r"^v(?!mov|zero|p?broadcast\S* +\S*\()"),
    "multiplications": (2, r"^v(fn?m|p?mul|div|sqrt)"),
    "vector loads": (2, r"^v.*\(.*\).*,%[xy]mm\d+"),
}


def stages_of_functions(bench: Bench, isa: str) -> dict[str, str]:
    stages: dict[str, str] = {}
    for stage, patterns in STAGES.items():
        for path in sorted(bench.build.glob(f"obj/src/*/*.{isa}.o")):
            if any(fnmatch(f"{path.parent.name}/{path.name}", pattern) for pattern in patterns):
                for name in re.findall(r" [tT] (\S+)", run("nm", path)):
                    stages.setdefault(name, stage)
    return stages


def frames_of(bench: Bench, scene: Path, isa: str, count: int) -> list[object]:
    """The command that renders so many, spread over the scene's one second."""
    last = count - 1
    return [bench.ombra, "bench", scene, "--threads", 1, "--isa", isa, "--frames", f"0..{last}", "--fps", last]


def sampled_seconds(bench: Bench, scene: Path, isa: str) -> dict[str, float]:
    data, stages = bench.folder / "perf.data", stages_of_functions(bench, isa)
    run("perf", "record", "-e", "cpu-clock", "-F", SAMPLES_A_SECOND, "-o", data,
        *frames_of(bench, scene, isa, SAMPLED_FRAMES))
    lines = run("perf", "script", "-i", data, "-F", "ip,sym").splitlines()
    samples = Counter(stages.get(line.split()[-1]) for line in lines)
    return {stage: samples[stage] / SAMPLES_A_SECOND / SAMPLED_FRAMES for stage in STAGES}


def disassemble(bench: Bench) -> dict[int, tuple[str, str]]:
    """The function and the instruction at each address."""
    code, function = {}, ""
    for line in run("objdump", "-d", "--no-show-raw-insn", bench.ombra).splitlines():
        if match := re.match(r"[0-9a-f]+ <(.*)>:", line):
            function = match[1]
        elif match := re.match(r" +([0-9a-f]+):\t(.*)", line):
            code[int(match[1], 16)] = function, match[2]
    return code


def counted_work(bench: Bench, scene: Path) -> dict[str, Counter[str]]:
    """For each stage: the uses of each unit, and the lines that a cache of 1 MB misses."""
    out = bench.folder / "callgrind.out"
    run("valgrind", "--tool=callgrind", f"--callgrind-out-file={out}", "--dump-instr=yes", "--dump-line=no",
        "--compress-pos=no", "--compress-strings=no", "--cache-sim=yes", "--LL=1048576,16,64",
        "--toggle-collect=render_frame", *frames_of(bench, scene, "avx2", COUNTED_FRAMES))
    code, stages = disassemble(bench), stages_of_functions(bench, "avx2")
    work: dict[str, Counter[str]] = defaultdict(Counter)
    previous, in_program = "", False
    for line in out.read_text().splitlines():
        if line.startswith("ob="):
            in_program = Path(line[3:]).name == bench.ombra.name
        elif line.startswith("0x") and in_program and not previous.startswith("calls="):
            address, executed, *events = (int(word, 0) for word in line.split())
            function, instruction = code[address]
            stage = work[stages.get(function, "")]
            stage["memory"] += sum(events[6:8])
            stage.update({unit: executed for unit, (_, pattern) in UNITS.items() if re.search(pattern, instruction)})
        previous = line
    return work


def limits(bench: Bench) -> Table:
    """The courtyard on one thread, in cycles for 16 pixels. Times are from `perf`. The limit is the time that the
    busiest unit needs for the AVX2 instructions that valgrind counts, or that memory needs to stream the lines that
    miss a cache of 1 MB. Valgrind cannot run AVX-512."""
    scene = yardstick_scene(bench, "courtyard")
    hertz, seconds_a_line = bench.library("machine")
    isas = ["avx512"] * ("avx512f" in Path("/proc/cpuinfo").read_text()) + ["avx2"]
    seconds = {isa: sampled_seconds(bench, scene, isa) for isa in isas}
    work = counted_work(bench, scene)
    rates = {unit: float(rate) for unit, (rate, _) in UNITS.items()} | {"memory": 1 / (seconds_a_line * hertz)}
    yield "Stage", *(f"Cycles, {isa}" for isa in isas), "Limit, avx2", "Set by", "Over the limit", "Memory alone"
    for stage in STAGES:
        needs = {unit: work[stage][unit] / COUNTED_FRAMES / VECTORS / rate for unit, rate in rates.items()}
        busiest = max(needs, key=needs.__getitem__)
        cycles = [seconds[isa][stage] * hertz / VECTORS for isa in isas]
        yield (stage, *(f"{figure:.0f}" for figure in cycles), f"{needs[busiest]:.0f}", busiest,
               f"{cycles[-1] / needs[busiest]:.1f}x", f"{needs['memory']:.0f}")
