"""A hint is the user's own request with one thing changed."""

import random
import shlex

import pytest

# Each goes with all the others, in any release of its row.
SOUND = [["--host-compiler", "gcc-10"], ["--std", "17"], ["--arch", "80"], ["--glibc", "2.28"], ["--link-only"]]
RELEASES = [["11.8"], ["12.4"], ["12.8.1"], ["-c", "cuda-nvrtc-11-8"], ["-c", "cuda-nvrtc-12-6"]]
FAULTY = [
    ["--arch", "121"],
    ["--host-compiler", "gcc-15"],
    ["--std", "23"],
    ["-c", "cudnn@99"],
    ["-c", "cufft=1.2.3"],
    ["-c", "libcublas-11-8=9.9.9-1"],
    ["--driver", "450"],
]


def as_words(arguments):
    """By option, with each component as a word of its own."""
    words, rest = {}, iter(arguments)
    for argument in rest:
        if argument == "-c":
            words |= {item.replace("@", "=").partition("=")[0]: item for item in next(rest).split(",")}
        elif argument.startswith("--"):
            words[argument] = argument == "--link-only" or next(rest)
        else:
            words["cuda"] = argument
    return words


@pytest.mark.parametrize("seed", range(30))
def test_a_hint_works_and_differs_in_one_word(bare, resolve, seed):
    chance = random.Random(seed)
    fault, release = chance.choice(FAULTY), chance.choice(RELEASES)
    release = ["11.8"] if "11-8" in fault[1] else release
    sound = [word for one in chance.sample(SOUND, 3) if one[0] != fault[0] for word in one]
    components = ",".join(["curand", *(one[1] for one in (release, fault) if one[0] == "-c")])
    asked = [*sound, "-c", components, *(word for one in (release, fault) if one[0] != "-c" for word in one)]
    done = resolve(shlex.join(asked), code=None)
    if "error" not in done:
        assert fault == ["--driver", "450"] and done["release"].startswith("11.")
        return
    hinted = shlex.split(done["error"]["hint"].split("cudaup resolve ")[1])
    before, after = as_words([*asked, "--platform", "linux-x86_64"]), as_words(hinted)
    assert len([name for name in before | after if before.get(name) != after.get(name)]) == 1, hinted
    assert "error" not in resolve(shlex.join(hinted))


def test_a_bad_pin_keeps_the_release_that_its_spelling_named(resolve):
    hint = resolve("-c libcudnn8=8.0.5.39-1+cuda11.8", code=3)["error"]["hint"]
    assert "CUDA 11.8.0" in hint and "-c libcudnn8" in hint
