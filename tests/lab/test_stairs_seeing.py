import csv

SDF = """<sdf version="1.9"><world name="hall">
<model name="ground"><static>true</static><link name="l">{ground}</link></model>
<model name="{name}"><static>true</static><link name="l">{steps}</link></model>
</world></sdf>"""


def block(name, x, z, size):
    shape = f"<pose>{x} 0 {z} 0 0 0</pose><geometry><box><size>{size}</size></box></geometry>"
    return f'<visual name="{name}">{shape}</visual><collision name="{name}_solid">{shape}</collision>'


def write_world(path, name):
    steps = "".join(block(f"b{i}", 0.3 * i, 0.085 * (i + 1), f"0.3 1.5 {0.17 * (i + 1)}") for i in range(9))
    path.write_text(SDF.format(ground=block("g", 0, -0.05, "80 80 0.1"), name=name, steps=steps))


def labels(folder):
    return {file.name: file.read_text() for file in folder.glob("*/labels/*.txt")}


def test_a_seed_fixes_the_labels_and_a_building_without_stairs_has_none(whimbrel, tmp_path):
    for threads in (1, 2):
        whimbrel.run("collect", "stairs", "--count", 20, "--threads", threads, "--out", threads)
    assert labels(tmp_path / "1") == labels(tmp_path / "2")
    assert sum(bool(text) for text in labels(tmp_path / "1").values()) >= 8
    whimbrel.run("collect", "stairs", "--count", 10, "--world", "stairs-none", "--out", "none")
    assert list(labels(tmp_path / "none").values()) == [""] * 10


def test_the_paper_recipe_splits_70_to_30(whimbrel, tmp_path):
    whimbrel.run("collect", "stairs", "--recipe", "paper", "--count", 20, "--out", "d")
    with open(tmp_path / "d" / "manifest.csv") as file:
        assert sorted(row["split"] for row in csv.DictReader(file)) == ["test"] * 6 + ["train"] * 14


def test_the_shipped_model_finds_unseen_stairs(whimbrel):
    whimbrel.run("collect", "stairs", "--count", 80, "--seed", 31, "--out", "d")
    [score] = whimbrel.json("score", "stairs", "--data", "d", "--split", "all")
    assert score["map50"] > 0.85 > 0.5 > score["whole_frame_map50"]


def test_an_sdf_world_needs_a_model_that_is_named_as_stairs(whimbrel, tmp_path):
    write_world(tmp_path / "named.sdf", "stairs")
    whimbrel.run("collect", "stairs", "--count", 20, "--world", "named.sdf", "--out", "d")
    assert sum(bool(text) for text in labels(tmp_path / "d").values()) >= 6
    write_world(tmp_path / "other.sdf", "thing")
    assert "holds no stairs" in whimbrel.refusal("collect", "stairs", "--world", "other.sdf", "--out", "e")
    assert not (tmp_path / "e").exists()
