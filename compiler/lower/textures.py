"""Textures and atlas pages in the target's own block format, and sprites as more of their scene's entry."""

import hashlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np

from ...engine.pack.compression import Compressed, as_images
from ...engine.pack.entry import Entry
from ...engine.pack.sprites import PAGE_LEVELS
from ...report.diagnostic import Diagnostic
from ...scene.atlas import ATLAS_MARK
from ...specs.target import Target
from ..budget import Fit
from ..budget.downloads import blocks_job, encoding_job, error_allowed
from ..budget.variants import TexturePlan
from ..compress import LEAST_SAVING
from ..jobs.atlases import EncodePage
from ..jobs.job import Arrays
from ..jobs.runner import Jobs
from ..legalize import Legal
from ..naming import Origins, entry_id, fingerprint
from ..rules import UNSUPPORTED
from ..sprite_tables import sprite_tables


def texture_entries(
    jobs: Jobs, target: Target, plans: Sequence[TexturePlan], origins: Origins, blank: bool
) -> dict[TexturePlan, Entry]:
    entries = {}
    if blank:
        results = [blank_blocks(plan.need.bytes(plan.halvings)) for plan in plans]
    else:
        results = jobs.run([encoding_job(plan, target) for plan in plans])
    for plan, encoded in zip(plans, results, strict=True):
        need, image = plan.need, plan.need.shipped(plan.halvings)
        meta = {"width": image.width, "height": image.height, "levels": image.levels, "format": need.format.name}
        meta["srgb"] = need.role == "color"
        mark = fingerprint(need.key, need.opaque, meta, *filter(None, [error_allowed(plan, target)]))
        entry = Entry(entry_id("texture", mark), "texture", meta, encoded, (), mark, origins(image.name))
        entries[plan] = _with_images(jobs, entry, plan) if "files" in encoded else entry
    return entries


def _with_images(jobs: Jobs, entry: Entry, plan: TexturePlan) -> Entry:
    """`entry` has the arrays of `EncodeImages`. Noise can be larger as files, and then ships as texels."""
    made, size = entry.arrays, plan.need.bytes(plan.halvings)
    if len(made["files"]) + LEAST_SAVING > size:
        return replace(entry, arrays=jobs.run([blocks_job(plan)])[0])
    files = [file.tobytes() for file in np.split(made["files"], np.cumsum(made["sizes"])[:-1])]
    coded = as_images(files, plan.need.role, bool(made["to_blocks"][0]))
    return replace(entry, arrays={}, compressed={"blocks": Compressed(np.dtype(np.uint8), (size,), *coded)})


def blank_blocks(size: int) -> Arrays:
    return {"blocks": np.zeros(size, np.uint8)}


def unfit_for_webgl(fit: Fit) -> Iterator[Diagnostic]:
    for plan in fit.textures.values():
        need, image = plan.need, plan.need.shipped(plan.halvings)
        if not plan.suits_webgl:
            yield UNSUPPORTED.at(
                fit.legal.scene.module.place(need.nodes[0]),
                f"{image.name} would ship at {plan.name}, and WebGL takes {need.format.name} only in multiples of 4",
                subjects=[need.nodes[0], image.name],
                help="Resize it to powers of two from 4 up, or give the target another `texture_format`.",
            )


def page_entries(jobs: Jobs, legals: Sequence[Legal], origins: Origins, blank: bool) -> dict[str, Entry]:
    """By each page's digest. One that scenes share is named for the first."""
    work: dict[str, EncodePage] = {}
    sources: dict[str, str] = {}
    for legal in legals:
        for number, page in enumerate(legal.atlas.pages):
            sources.setdefault(page.digest, f"{origins(legal.scene.path)}{ATLAS_MARK}{number}")
            work.setdefault(page.digest, EncodePage(page, legal.scene.module.name))
    entries = {}
    results = [blank_blocks(job.page.bytes) for job in work.values()] if blank else jobs.run(list(work.values()))
    for (digest, job), encoded in zip(work.items(), results, strict=True):
        (width, height), mark = job.page.size, fingerprint(digest)
        meta = {"width": width, "height": height, "levels": PAGE_LEVELS, "format": job.page.format.name}
        meta["srgb"] = not job.page.has_glyphs
        entries[digest] = Entry(entry_id("texture", mark), "texture", meta, encoded, (), mark, sources[digest])
    return entries


def with_sprites(scene: Entry, legal: Legal, pages: Mapping[str, Entry] | None = None) -> Entry:
    """With no `pages`, they go by their digests, which is enough for a fingerprint."""
    if not legal.scene.sprites:
        return scene
    tables = sprite_tables(legal.scene.sprites, legal.atlas)
    ids = [pages[page.digest].id if pages else page.digest for page in legal.atlas.pages]
    meta = {"sprites": {"pages": ids, **tables.meta}}
    hashes = [hashlib.sha256(array.tobytes()).hexdigest() for array in tables.arrays.values()]
    return replace(
        scene,
        meta={**scene.meta, **meta},
        arrays={**scene.arrays, **tables.arrays},
        deps=(*scene.deps, *ids),
        fingerprint=fingerprint(scene.fingerprint, meta, hashes),
    )
