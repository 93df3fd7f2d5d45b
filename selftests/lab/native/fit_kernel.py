# SPDX-License-Identifier: GPL-2.0
"""Fits the Linux 7 source in the current folder for measuring speed as User-Mode Linux.

Each C file beside this one says what it is for. This script copies them in and connects them.
"""

import re
import shutil
import sys
from pathlib import Path

HOST_SIDE = "arch/um/os-Linux"


def add(name: str, folder: str) -> None:
    Path(folder).mkdir(exist_ok=True)
    shutil.copy(Path(__file__).with_name(name), folder)


def replace(path: str, pattern: str, new: str) -> None:
    """Replaces the pattern's only match. A dot matches newlines too."""
    text, count = re.subn(pattern, new, Path(path).read_text(), flags=re.DOTALL)
    if count != 1:
        sys.exit(f"fit_kernel.py: {path} has {count} matches for {pattern!r}, and must have one")
    Path(path).write_text(text)


def insert_after(path: str, pattern: str, new: str) -> None:
    replace(path, pattern, r"\g<0>" + new)


def compile_too(makefile: str, variable: str, name: str) -> None:
    """Adds an object before the makefile's last line, which includes the rules that read it."""
    replace(makefile, r"include \S+/Makefile\.rules\n", rf"{variable} += {name}\n\g<0>")


def use_the_processors_crc() -> None:
    add("crc32.h", "lib/crc/um")
    insert_after("lib/crc/Kconfig", r"config CRC32_ARCH\n.*?default y if X86", " || UML")
    replace("lib/crc/Kconfig", r"(config CRC_OPTIMIZATIONS\n.*?)\tdepends on !UML\n", r"\1")
    replace(
        "lib/crc/Makefile",
        r"crc32-\$\(CONFIG_X86_64\) [^\n]*",
        "crc32-$(CONFIG_UML) += x86/crc32-pclmul.o",
    )


def use_the_processors_copy() -> None:
    add("long_copy.c", "arch/x86/um")
    compile_too("arch/x86/um/Makefile", "obj-y", "long_copy.o")
    replace(
        "arch/x86/lib/memcpy_64.S",
        r'\tALTERNATIVE "jmp memcpy_orig"[^\n]*',
        "\tcmpq $512, %rdx\n\tjb memcpy_orig\n\tjmp long_copy",
    )


def use_the_processors_order() -> None:
    add("smp_barriers.h", "arch/x86/um/asm")
    replace(
        "arch/x86/um/asm/barrier.h",
        r"#include <asm-generic/barrier\.h>",
        r"#include <asm/smp_barriers.h>\n\g<0>",
    )


def mask_ipis_lazily() -> None:
    smp, time = f"{HOST_SIDE}/smp.c", f"{HOST_SIDE}/time.c"
    add("lazy_ipi.c", HOST_SIDE)
    add("lazy_ipi.h", HOST_SIDE)
    for variable in "obj-y", "USER_OBJS":
        compile_too(f"{HOST_SIDE}/Makefile", variable, "lazy_ipi.o")
    for path in smp, time:
        insert_after(path, r'#include "internal\.h"\n', '#include "lazy_ipi.h"\n')

    replace(smp, r"static void __local_ipi_set.*?(?=static void ipi_sig_handler)", "")
    insert_after(
        smp,
        r"int save_errno = errno;\n",
        "\n\tif (lazy_ipi_defer(si->si_value.sival_int))\n\t\treturn;\n",
    )

    # An IPI that came between the check and the sleep would be noted, and wake nobody.
    insert_after(
        time,
        r"void os_idle_sleep\(void\).*?sigaddset\(&set, SIGALRM\);\n",
        "\tsigaddset(&set, IPI_SIGNAL);\n",
    )
    insert_after(time, r"!timer_alarm_pending\(\)", " && !lazy_ipi_pending()")


def allow_slow_motion() -> None:
    time = f"{HOST_SIDE}/time.c"
    add("slow_motion.c", "arch/x86/um")
    add("slow_motion.h", "arch/um/include/shared")
    compile_too("arch/x86/um/Makefile", "obj-y", "slow_motion.o")
    insert_after(time, r"#include <os\.h>\n", "#include <slow_motion.h>\n")
    insert_after(time, r"int os_timer_one_shot[^{]*\{\n", "\tnsecs = slow_motion_host_ns(nsecs);\n")
    replace(time, r"return (timespec_to_ns\(&ts\));", r"return slow_motion_clock_ns(\1);")


if __name__ == "__main__":
    use_the_processors_crc()
    use_the_processors_copy()
    use_the_processors_order()
    mask_ipis_lazily()
    allow_slow_motion()
