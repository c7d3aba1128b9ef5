"""NVIDIA's second server: channels, manifests that are named by their digest, and one pool of archives."""

import hashlib
import json
import shutil


def move_to_second_server(mirror, release, channel, pool="../../../pool"):
    """Gives the manifest's new path."""
    manifest = json.loads(mirror.manifest_path(release).read_text())
    mirror.manifest_path(release).unlink()
    top = mirror.root / "bin-archive"
    for entry in manifest.values():
        if archive := isinstance(entry, dict) and entry.get(mirror.platform):
            pooled = f"{mirror.platform}/{archive['sha256'][:8]}/{archive['relative_path'].split('/')[-1]}"
            (top / "pool" / pooled).parent.mkdir(parents=True)
            shutil.move(mirror.root / "cuda/redist" / archive["relative_path"], top / "pool" / pooled)
            archive["relative_path"] = f"{pool}/{pooled}"
    text = json.dumps(manifest).encode()
    digest = hashlib.sha256(text).hexdigest()
    path = top / f"release/cuda/manifests/{digest}.json"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text)
    listing = top / "release/cuda/releases.json"
    channels = json.loads(listing.read_text()) if listing.exists() else {}
    row = {"version": release, "manifest": f"manifests/{path.name}", "sha256": digest, "size": len(text)}
    channels.setdefault(channel, []).append(row)
    listing.write_text(json.dumps(channels))
    (top / "release/channels.json").write_text(json.dumps({name: [{"product": "cuda"}] for name in channels}))
    return path
