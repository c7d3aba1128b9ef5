"""check, and the runtime of a program."""

import zipfile

from .servers import Traffic, slow_link
from .timing import MIRROR, Bench, from_common
from .wheels import add_wheel


def check(bench: Bench) -> None:
    auditwheel = from_common("python_tools auditwheel auditwheel") / "bin/auditwheel"
    wheel = add_wheel(MIRROR, "nvidia-cublas-cu12", "12.8.4.1")
    case = f"check a wheel of {wheel.stat().st_size / 1e6:.0f} MB"
    peers = {
        "`unzip -t`": bench.once(f"unzip -tq {wheel}"),
        "`auditwheel show`": bench.once(f"{auditwheel} show {wheel} 2>&1"),
    }
    bench.compare(case, bench.once(f"cudaup check -q --offline {wheel}"), peers, {"`unzip -t`": 1})
    bench.size_row(f"{case}: peak memory", bench.peak_megabytes, 100)


def runtime(bench: Bench) -> None:
    wheel, traffic = add_wheel(MIRROR, "nvidia-npp-cu12", "12.3.3.100"), Traffic()
    www = bench.scratch / "www"
    bench.shell(f"mkdir -p {www}/cuda/redist; ln -s {MIRROR}/wheels {www}")
    archive = f'{{"relative_path": "libnpp.tar.xz", "sha256": "{"0" * 64}", "size": "1"}}'
    manifest = f'{{"libnpp": {{"name": "NPP", "version": "12.3.3.100", "linux-x86_64": {archive}}}}}'
    (www / "cuda/redist/redistrib_12.8.1.json").write_text(manifest)
    bench.shell(
        f"""unzip -qj {wheel} '*/libnppig.so.12' '*/libnppc.so.12'
        echo 'int main() {{}}' | gcc -xc - -xnone -Wl,--no-as-needed libnppig.so.12 -o app; rm lib*"""
    )
    with slow_link(www, 1e9, traffic=traffic) as url:
        bench.shell(f"cudaup install 12.8.1 --for app --prefix runtime -q --mirror {url}")
    members = zipfile.ZipFile(wheel).infolist()
    kept = sum(one.compress_size for one in members if one.filename.endswith(("libnppig.so.12", "libnppc.so.12")))
    bench.size_row("the runtime of a program that loads libnppig: download", traffic.sent / 1e6, int(1.1 * kept / 1e6))
