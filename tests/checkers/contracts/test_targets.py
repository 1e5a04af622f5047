"""One contract on several devices."""

from support.models import ktx2, model, png

MODEL = {"a.glb": model(10).glb()}
ASTC_4X4 = 157  # Its number in Vulkan.


def test_each_target_has_its_own_terms_and_verdict(judge):
    body = """
        targets: [wechat-android, quest3]
        content: a.glb
        total: {tri: 5}
        overrides: [{targets: quest3, total: {tri: 10}}]
    """
    outcome = judge(body, MODEL)
    assert [(result.target, result.ok) for result in outcome.results] == [("wechat-android", False), ("quest3", True)]
    assert [found.data["target"] for found in outcome.diagnostics] == ["wechat-android"]


def test_a_fault_that_targets_share_fails_each_of_them(judge):
    outcome = judge("targets: [tier0, tier1]\ncontent: a.glb\neach: {tri: 5}", MODEL)
    assert [result.ok for result in outcome.results] == [False, False]
    assert [found.data["target"] for found in outcome.diagnostics] == ["tier0", "tier1"]


def test_the_command_line_replaces_the_targets(judge):
    outcome = judge("targets: [tier0]\ncontent: a.glb", MODEL, targets=["web", "ios", "web"])
    assert [result.target for result in outcome.results] == ["web", "ios"]


def test_a_misspelt_target_does_not_hide_the_others(judge):
    outcome = judge("targets: [quest4, web]\ncontent: a.glb", MODEL)
    assert [(d.code, d.line, d.column) for d in outcome.diagnostics] == [("spec/unknown-name", 2, 11)]
    assert (outcome.status, [result.target for result in outcome.results]) == (2, ["web"])


def test_a_misspelt_target_in_an_override_is_an_error(judge):
    outcome = judge("targets: web\ncontent: a.glb\noverrides: [{targets: wbe, each: {tri: 1}}]", MODEL)
    assert (outcome.codes, outcome.status) == (["spec/unknown-name"], 2)


def test_basis_costs_what_each_device_makes_of_it(judge):
    files = {"a.ktx2": ktx2(8, 8), "specs/old.yaml": "{kind: target, basis_format: bc1}"}
    assert [r.total["tex"] for r in judge("targets: [old, tier0]\ncontent: a.ktx2", files).results] == [4 * 8, 4 * 16]
    assert judge("content: a.ktx2", files).results[0].total["tex"] == 8 * 8 * 4


def test_an_image_too_large_for_the_device_is_one_fault_for_all_who_use_it(judge):
    files = {"a.glb": model(1, "wide.png").glb(), "b.glb": model(2, "wide.png").glb(), "wide.png": png(2049, 1)}
    outcome = judge("targets: [tier0, tier1]\ncontent: ['*.glb', fits.png]", files | {"fits.png": png(2048, 1)})
    (found,) = outcome.diagnostics
    assert (found.code, found.subjects, outcome.status) == ("target/unsupported", ("a.glb", "b.glb"), 1)
    assert found.data == {"resource": "texture_size", "use": 2049, "limit": 2048, "target": "tier0"}


def test_a_format_is_unsupported_only_where_the_target_rules_it_out(judge):
    files = {
        "a.ktx2": ktx2(vk_format=ASTC_4X4),
        "specs/pc.yaml": "{kind: target, gpu_formats: [bc]}",
        "specs/phone.yaml": "{kind: target, gpu_formats: [astc]}",
        "specs/silent.yaml": "{kind: target}",
    }
    (found,) = judge("targets: [pc, phone, silent]\ncontent: a.ktx2", files).diagnostics
    assert (found.code, found.data) == ("target/unsupported", {"format": "astc-4x4", "target": "pc"})


def test_a_pass_on_a_planned_target_says_that_it_is_a_plan(judge):
    outcome = judge("targets: switch\ncontent: a.glb", MODEL, strict=True)
    assert (outcome.codes, outcome.status) == (["target/planned"], 0)


def test_converting_for_the_target_with_no_target_is_a_warning(judge):
    outcome = judge("content: a.png\neach: {tex: 1KB}\ntextures_as: target", {"a.png": png()})
    assert outcome.codes == ["contract/unmeasured"]


def test_a_contract_with_neither_limits_nor_targets_is_a_warning(judge):
    assert judge("content: a.png", {"a.png": png()}).codes == ["check/no-limits"]
