"""How often `me vault search` finds the right piece of examples/town, and how fast it is among 100,000 entries."""

import os

os.environ["OPENBLAS_NUM_THREADS"] = "1"  # So that CPU time is not the spinning of idle threads.

import re
import sqlite3
import statistics
import sys
import time
from collections.abc import Callable
from contextlib import chdir
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import yaml
from PIL import Image, ImageOps
from timing import ME, run_once, verdict

from magicengine import api
from magicengine.authoring.vault.search.encoder import chosen_encoder
from magicengine.project.source import DiskSource
from magicengine.project.vault import Vault
from magicengine.specs.vault import Entry, entries

HERE = Path(__file__).resolve().parent
QUERIES = yaml.safe_load((HERE / "vault_queries.yaml").read_text(encoding="utf-8"))
LARGE = 100_000
Search = Callable[[str], list[str]]


def recorded(folder: Path, records: list[Entry]) -> Path:
    """A vault of records alone, which is all that words and meaning read."""
    vault = Vault(DiskSource(folder), folder)
    (folder / "entries").mkdir(parents=True)
    for entry in records:
        vault.record(entry.name).write_text(entry.text(), encoding="utf-8")
    return folder


def ours(vault: Path, by_words: bool) -> Search:
    return lambda words: [
        match.name for match in api.vault_search(words, by_words=by_words, top=5, vault=vault).results
    ]


def fts5(records: list[Entry]) -> Search:
    base = sqlite3.connect(":memory:")
    base.execute("create virtual table entry using fts5(name, tags, description, tokenize=porter)")
    base.executemany("insert into entry values (?, ?, ?)", [(e.name, " ".join(e.tags), e.description) for e in records])

    def search(words: str) -> list[str]:
        either = " OR ".join(f'"{word}"' for word in re.findall(r"\w+", words))
        return [name for (name,) in base.execute("select name from entry(?) order by rank limit 5", [either])]

    return search


def share_found(title: str, search: Search) -> float:
    missed = {
        language: [
            words
            for words, right in queries.items()
            if not any(f"{name}-".startswith(f"{start}-") for name in search(words) for start in right)
        ]
        for language, queries in QUERIES.items()
    }
    counts = ", ".join(f"{len(QUERIES[each]) - len(missed[each])} of {len(QUERIES[each])} {each}" for each in missed)
    every = [words for each in missed.values() for words in each]
    print(f"  {title:<22} {counts}{'; not ' + ', '.join(every) if 0 < len(every) < 15 else ''}")
    return 1 - len(every) / sum(map(len, QUERIES.values()))


def quality(title: str, folder: Path, records: list[Entry]) -> None:
    vault = recorded(folder, records)
    print(f"{len(records)} entries, {title}")
    share_found("SQLite's FTS5", fts5(records))
    share_found("by words", ours(vault, True))
    verdict(f"share in the top five, {title}", share_found("by meaning", ours(vault, False)), at_least=0.9)


def looks(folder: Path, vault: Vault, records: list[Entry]) -> None:
    found = 0
    for entry in records:
        thumbnail = Image.open(vault.path(entry.files["thumbnail"])).convert("RGBA")
        small = ImageOps.mirror(thumbnail).resize((120, 120)).rotate(4)
        (picture := Image.new("RGB", (240, 180), "white")).paste(small, (90, 20), small)
        picture.save(file := folder / "like.jpg", quality=60)
        found += entry.name in [match.name for match in api.vault_search(like=file, top=5, vault=vault.folder).results]
    print(f"In the top five by a small, mirrored and tilted JPEG of its thumbnail: {found} of {len(records)}")


def seconds(job: Callable[[], object]) -> float:
    start = time.process_time()
    job()
    return time.process_time() - start


def speed(folder: Path, records: list[Entry]) -> None:
    """The model reads no number in a name, so copies share a vector's value. Each still has its own row."""
    copies = [replace(e := records[n % len(records)], name=f"{e.name}-{n}") for n in range(LARGE)]
    for count in (LARGE // 10, LARGE):
        vault = recorded(folder / str(count), copies[:count])
        first = seconds(lambda vault=vault: api.vault_search("chair", vault=vault))
        before = sum(os.times()[2:4])
        run_once([ME, "vault", "search", "sofa", "--vault", vault], folder)
        print(f"{count:,} entries: {first:.1f} s to index, then {sum(os.times()[2:4]) - before:.1f} s for a command")
    encoder = chosen_encoder()
    matrix = np.random.default_rng(0).random((LARGE, encoder.width), np.float32)
    jobs: dict[str, Callable[[str], object]] = {
        "product": lambda words: matrix @ matrix[0],
        "encoding": lambda words: encoder.encode([words]),
        "search": lambda words: api.vault_search(words, vault=folder / str(LARGE)),
    }
    times = {name: list[float]() for name in jobs}
    for words in (words for queries in QUERIES.values() for words in queries):
        for name, job in jobs.items():
            times[name].append(seconds(lambda job=job, words=words: job(words)))
    product, encoding, search = (statistics.median(each) * 1000 for each in times.values())
    print(f"  the bare product {product:.1f} ms, the query's vector {encoding:.1f} ms, a whole search {search:.1f} ms")
    verdict("a whole search over the product alone", search / product, at_most=2)


def main() -> None:
    sys.path.insert(0, str(HERE.parent / "examples/town"))
    from make_kit import draw_kit

    with TemporaryDirectory() as name, chdir(name):
        folder = Path(name)
        os.environ["ME_CACHE_DIR"] = str(folder / "cache")
        (kit := folder / "kit").mkdir()
        draw_kit(kit)
        vault = Vault(DiskSource(folder), folder / "vault")
        api.vault_add(kit, licence="LicenseRef-Benchmark", source="A kit", vault=vault.folder)
        records, _ = entries(vault)
        quality("with tags and descriptions", folder / "described", records)
        quality("with names alone", folder / "bare", [replace(each, tags=(), description="") for each in records])
        looks(folder, vault, records)
        speed(folder, records)


if __name__ == "__main__":
    main()
