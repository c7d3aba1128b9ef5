"""The manual's two pictures, as SVG."""

import re
from html import escape


def svg(width: int, height: int, background: str, style: str, parts: list[str]) -> str:
    head = f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" style="{style}">'
    return "\n".join([head, f'<rect width="100%" height="100%" rx="6" fill="{background}"/>', *parts, "</svg>\n"])


def terminal(screen: str) -> str:
    lines = screen.rstrip().splitlines()
    parts = [
        f'<text x="16" y="{28 + 18 * row}" fill="{"#7ee787" if line.startswith("$") else "#e6edf3"}"'
        f' xml:space="preserve">{escape(line)}</text>'
        for row, line in enumerate(lines)
    ]
    return svg(830, 24 + 18 * len(lines), "#161b22", "font:13px monospace;white-space:pre", parts)


def cold_installs(page: str) -> str:
    """From the benchmark page's own rows. Each set has a scale of its own, on which its slowest bar is full."""
    colours = {"script": "#9aa4af", "floor": "#e3a008", "cudaup": "#2f81f7"}
    sets: dict[str, dict[str, float]] = {}
    for name, ours, peer, theirs in re.findall(r"\| cold: (.+?) \| (\S+) s \| (floor|script) \| (\S+) s", page):
        sets.setdefault(name, {}).update({"cudaup": float(ours), peer: float(theirs)})
    parts, y = ['<text x="16" y="26" font-weight="bold">Cold install over loopback, 2 cores</text>'], 44
    for name, times in sets.items():
        if times.keys() != colours.keys():
            continue
        parts.append(f'<text x="16" y="{y + 29}">{escape(name)}</text>')
        for who, colour in colours.items():
            width = round(420 * times[who] / max(times.values()))
            parts.append(f'<rect x="140" y="{y}" width="{width}" height="14" fill="{colour}"/>')
            parts.append(f'<text x="{146 + width}" y="{y + 12}">{who} {times[who]:.1f} s</text>')
            y += 17
        y += 12
    return svg(680, y, "#ffffff", "font:13px sans-serif;fill:#1f2328", parts)
