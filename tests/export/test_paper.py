"""The tables, methods, citation and version of a release."""

import re
import shutil
import subprocess
import unicodedata

import pytest
import tomlkit
import yaml

import paraloom
from paraloom.actions.classify import labelled_pairs
from paraloom_core.reports.parts import Grid
from paraloom_core.reports.rendering import write_report
from paraloom_export.documents.front_matter import LICENCES, licence_id
from support.corpora import pairs_for
from support.projects import (
    CLOSED,
    SHUT,
    add_articles,
    add_pairs,
    add_ratings,
    configure,
    numbered_pairs,
    read_jsonl,
    write_jsonl,
)
from support.raters import callers

TURKISH = 'Iğdır\'da “şoför” İstanbul’a %5 zam & 100$ istedi -- #1_{a}^~ \\input{x} "ok".'
ARABIC = "زار الوزير (Ahmed Ali) مدينة جدة في 2015، ثم عاد إلى الرياض في مساء اليوم نفسه."


def exported_text(project, name="README.md", **options):
    project.export_corpus(project.folder / "r", **options)
    return (project.folder / "r" / name).read_text("utf-8")


def section(text, heading):
    return text.partition(f"\n## {heading}\n")[2].partition("\n## ")[0].strip()


def test_the_tables_give_figures_that_can_be_worked_out_on_paper(new_project):
    project = new_project(raters=2)
    texts = [("A b c.", "a B, d e!"), ("A b c.", "F g."), ("H i", "H i j"), ("K l", "K l m n")]
    splits = ["train", "train", "test", "test"]
    pairs = [{"sentence1": one, "sentence2": other, "split": s} for (one, other), s in zip(texts, splits, strict=True)]
    add_ratings(project, [[4, 5], [0, 0], [5, 5], [2, 3]], pairs)
    card, report = exported_text(project), (project.folder / "r/paper/report.md").read_text("utf-8")
    for line in (
        *("| train | 1 | 1 | 0 | 2 |", "| Imported | test | 1 | 0 | 1 | 2 |", "| Distinct sentences | 3 | 4 | 7 |"),
        *("| Words (tokens) | 9 | 11 | 20 |", "| Vocabulary (types) | 7 | 7 | 14 |", "words: mean | 3.0 | 2.8 | 2.9 |"),
        *("| 5 | 3 | 37.5% | 2 | 50.0% |", "| 3 | 1 | 12.5% | 1 | 25.0% |", "| Paraphrases | 2 | 0.533 | 0.133 |"),
        *("| 5 | 5, 5 | H i | H i j |", "| 0 | 0, 0 | A b c. | F g. |", "rounds to 1 or 2 or 4.", "only 2 raters"),
        *("| 3 | all | 2 | 1 | 1 | 4 |", "| 4 | all | 2 | 2 | 0 | 4 |", "| 2 | 1.5 (0.5) | 0.589 (0.189) |"),
    ):
        assert line in card and line in report, line
    assert "H i j" in (project.folder / "r/paper/report.html").read_text("utf-8")
    methods, alpha = section(card, "Methods"), project.agreement().graded["alpha_ordinal"].value
    assert f"on the ratings is {alpha:.2f}" in methods and "The pairs were imported from files." in methods
    assert not re.search("article|Agirre|Same meaning|selected|onsent", methods)
    cited = re.findall(r"@\w+\{(\w+)", (project.folder / "r/paper/references.bib").read_text("utf-8"))
    assert cited[:-1] == [
        *re.findall(r"citep\{(\w+)", (project.folder / "r/paper/report.tex").read_text("utf-8"))[:1],
        "fleiss1971kappa",
        "hayes2007alpha",
    ]


def test_the_methods_give_each_source_its_own_account(new_project, tmp_path):
    project = new_project(raters=1)
    titles = ["Storm closes the harbour road for two days", "Storm closes harbour road for two more days, police say"]
    dated = zip("ab", titles, (SHUT, CLOSED), ("2026-03-01", None), strict=True)
    add_articles(project, *({"outlet": o, "title": title, "text": text, "date": day} for o, title, text, day in dated))
    (project.folder / "stopwords.txt").write_text("the\n")
    for settings in ({"parts": "titles"}, {"parts": "all", "min_shared": 6}):
        configure(project, "pairing", **settings)
        project.pair()
        project.select(1, strategy="best", keep_junk=True)
    for name, text in (
        ("x", "The fox ran into the dark wood at night."),
        ("y", "At night the fox fled into the wood."),
    ):
        (tmp_path / f"{name}.txt").write_text(text, "utf-8")
    project.import_versions(tmp_path / "x.txt", tmp_path / "y.txt")
    project.pair()
    project.select(1, strategy="best", keep_junk=True)
    project.rewrite(
        write_jsonl(tmp_path / "s.jsonl", [{"sentence": "The baker sold out of bread by noon."}]), changed=0
    )
    ada, bo = callers(project, "Ada", "Bo")
    ada.client.get("/api/rewrites")
    ada.client.put("/api/rewrites/1", json={"text": "By midday no loaves were left in the shop."})
    bo.rate_all(4)
    methods = section(exported_text(project), "Methods")
    for fact in (
        "1 pair was taken from 2 articles from 2 outlets, 1 of them dated 2026-03-01.",
        "1 pair was taken from the titles of 2 articles",
        "1 pair was taken from two versions (x and y) of one text.",
        "1 writer was asked to keep its meaning (1 pair)",
        "at least 6 distinct words in common (3 of them not stop words) and lengths at most 7 words apart.",
        "7 words apart, as in the Turkish Paraphrase Corpus",
        "3 pairs were selected for rating (highest word overlap first).",
        "(Agirre et al., 2012), from 0 (“Different topics”) to 5 (“Same meaning”). In all, 1 rater gave 4 ratings.",
    ):
        assert fact in methods
    assert "alpha" not in methods and "imported" not in methods


def test_the_methods_claim_a_risk_only_if_one_was_taken(new_project):
    project = new_project(stop_early=True, risk=0.005)
    add_ratings(project, [[5, 5, 5]] * 3)
    card = exported_text(project)
    assert "once the label could no longer change." in section(card, "Methods")
    add_ratings(project, [[5 * (n % 2)] * 4 for n in range(600)], numbered_pairs(603)[3:])
    add_ratings(project, [[5, 5]] * 2, numbered_pairs(605)[603:])
    report = exported_text(project, "paper/report.md")
    assert "very unlikely to change (at a risk of 0.005)." in section(report, "Methods")
    assert "could still have changed the majority of" in report and "of the labels differ from those" in report


def test_the_version_rises_only_when_the_corpus_changes_and_says_how(new_project):
    project = new_project(raters=1)
    add_ratings(project, [[1], [4], [5]])
    first = exported_text(project)
    with_csv = exported_text(project, formats=["csv"])
    assert "Version 1 is the first" in first and with_csv == first
    again = [{"id": "0", "r0": 4}, {"id": "1", "r0": 5}]
    project.import_ratings(write_jsonl(project.folder / "again.jsonl", again), replace=True)
    add_ratings(project, [[2]] * 2, numbered_pairs(5)[3:])
    callers(project, "r0")[0].client.put("/api/flags/2", json={"reason": "broken"})
    changes = (
        "Pairs added: 2. Pairs removed: 1. Pairs whose label changed: 1. "
        "Pairs whose ratings changed, but not their label: 1."
    )
    for _ in range(2):
        card = exported_text(project)
        assert section(card, "Version") == f"Version 2 follows version 1, of 3 pairs. {changes}"
    configure(project, "export", version="2.1")
    card = exported_text(project)
    assert "Version 2.1 has the same pairs and ratings as version 2." in card
    add_ratings(project, [[2]], numbered_pairs(6)[5:])
    release = project.export_corpus(project.folder / "r")
    assert "2.1 was exported before with other contents" in " ".join(release.notes)
    card = exported_text(project)
    assert "Version 2.1 follows version 2, of 4 pairs. Pairs added: 1." in card


@pytest.mark.parametrize(
    ("written", "hub"),
    [
        ("CC BY 4.0", "cc-by-4.0"),
        ("CC-BY-NC-SA 4.0 International", "cc-by-nc-sa-4.0"),
        ("Creative Commons Attribution-ShareAlike 4.0 International License (CC BY-SA 4.0)", "cc-by-sa-4.0"),
        ("https://creativecommons.org/licenses/by-nc/4.0/", "cc-by-nc-4.0"),
        ("https://creativecommons.org/publicdomain/zero/1.0/", "cc0-1.0"),
        ("CC0", "cc0-1.0"),
        ("Apache License, Version 2.0", "apache-2.0"),
        ("GPLv3", "gpl-3.0"),
        ("The MIT License", "mit"),
        ("CC BY", None),
        ("CC BY 4.0 (except for the test set)", None),
        ("CC BY 4.0 (CC BY-NC 4.0)", None),
        ("()", None),
    ],
)
def test_a_licence_is_known_however_it_is_spelt_and_never_guessed(written, hub):
    assert licence_id(written) == hub


def test_the_card_gives_the_hub_only_ids_that_it_accepts(project):
    assert [licence_id(name) for name in LICENCES] == LICENCES
    add_ratings(project, [[1] * 4])
    for written, hub in (("CC BY 4.0", "cc-by-4.0"), ("For research only", "other")):
        configure(project, "export", licence=written)
        notes = project.export_corpus(project.folder / "r").notes
        _, header, body = (project.folder / "r/README.md").read_text("utf-8").split("---\n", 2)
        assert yaml.safe_load(header)["license"] == hub and f"Licence of the labels: {written}." in body
        assert any("has no id for the licence" in note for note in notes) == (hub == "other")


def test_the_card_the_columns_and_the_layouts_follow_the_scale(new_project):
    project = new_project(raters=2, scale="ternary")
    add_ratings(project, [[-1, -1], [0, -1], [1, 1], [1, 0]])
    card = exported_text(project, formats=["sts", "pit"])
    rows = read_jsonl(project.folder / "r/corpus.jsonl")
    assert [(row["score"], row["label"]) for row in rows] == [(-1, 0), (-0.5, 0), (1, 1), (0.5, None)]
    assert (
        "rated from -1 to 1" in card and "The mean rating, from -1 to 1." in card and "| -1 | 3 | 37.5% | 1 |" in card
    )
    assert card.count("0 to 5") == 1 and "sts/, the scores are mapped linearly from -1 to 1 onto 0 to 5" in card
    for files, column, expected in (("sts/*", 4, [0, 1.25, 3.75, 5]), ("pit/*.label", 1, [0, 0.25, 0.75, 1])):
        lines = [line for file in (project.folder / "r").glob(files) for line in file.read_text("utf-8").splitlines()]
        assert sorted(float(line.split("\t")[column]) for line in lines) == expected
    assert paraloom.agreement(project.folder / "r/ratings.jsonl", scale="ternary").graded == project.agreement().graded


def test_further_questions_reach_the_release_as_counts_and_a_majority(new_project):
    project = new_project(raters=3)
    file = project.folder / "paraloom.toml"
    document = tomlkit.parse(file.read_text("utf-8"))
    document["questions"] = {"kinds": {"text": "What differs?", "choices": ["Names", "Time"], "multiple": True}}
    file.write_text(tomlkit.dumps(document), "utf-8")
    add_pairs(project, 2)
    answers = [(["Names", "Time"], []), (["Names", "Time"], ["Time"]), (["Names"], None)]
    for rater, chosen in zip(callers(project, "Ada", "Bo", "Cy"), answers, strict=True):
        for pair, own in enumerate(chosen):
            rater.next()
            body = {"score": 3, "choices": {} if own is None else {"kinds": own}}
            response = rater.client.put(f"/api/ratings/{pair}", json=body)
            assert response.status_code == 200
    card = exported_text(project, formats=["parquet"])
    columns = ["question_kinds", "question_kinds:answers", "question_kinds=Names", "question_kinds=Time"]
    rows = read_jsonl(project.folder / "r/corpus.jsonl")
    assert [[row[name] for name in columns] for row in rows] == [["Names; Time", 3, 3, 2], [None, 2, 0, 1]]
    assert [row["question_kinds"] for row in read_jsonl(project.folder / "r/ratings.jsonl")][3:] == [
        "(none)",
        "Time",
        None,
    ]
    assert "| Time | 3 | 60.0% | 1 |" in card and "with no majority: 1." in card
    assert f"| What differs? | 5 | 2 | {project.agreement().questions[0].alpha.value:z.2f}" in card
    assert len(labelled_pairs(project.folder / "r/corpus.jsonl", "en")[0]) == 2


@pytest.mark.slow
@pytest.mark.skipif(not all(map(shutil.which, ["lualatex", "pdftotext"])), reason="needs LuaLaTeX and pdftotext")
@pytest.mark.parametrize(
    ("engine", "other"), [("pdflatex", "Şoför zam istedi."), ("lualatex", ARABIC)], ids=["tr", "ar"]
)
def test_the_latex_compiles_and_users_text_stays_text(new_project, engine, other):
    project = new_project("tr", raters=2)
    add_ratings(project, [[5, 5], [0, 1]], [{"sentence1": TURKISH, "sentence2": other}, *numbered_pairs(1)])
    authors = ["Çağ, Ayşe", "R&D } and Sons, Ltd., Co., Inc.", other.split()[1]]
    configure(project, "export", title="50% of {a} \\end{document}", authors=authors, url="doi:10.1/a_b}%20#c")
    source = exported_text(project, "paper/report.tex")
    assert f"program = {engine}" in source
    folder = project.folder / "r/paper"
    latex = [engine, "-interaction=nonstopmode", "-halt-on-error", "-no-shell-escape", "report"]
    for command in (latex, ["bibtex", "report"], latex, ["pdftotext", "-raw", "report.pdf"]):
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace")
        assert done.returncode == 0, done.stdout[-2000:]
    assert not re.search("Missing character|Overfull .hbox", (folder / "report.log").read_text("utf-8", "replace"))
    printed = "".join(unicodedata.normalize("NFKC", (folder / "report.txt").read_text("utf-8")).split())
    for text in ("50%of{a}\\end{document}.Dataset", "%5zam&100$", "--#1_{a}", '\\input{x}"ok"', "R&D}andSons,Ltd.,Co."):
        assert text in printed
    assert "https://doi.org/10.1/a_b%7D%20#c" in printed and "PsychologicalBulletin" in printed
    assert "Table1:Pairsbysplitandlabel" in printed
    assert engine == "pdflatex" or {"Iğdır", "AhmedAli", "Çağ"} == set(re.findall("Iğdır|AhmedAli|Çağ", printed))


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdfLaTeX")
@pytest.mark.parametrize(("layout", "sentences"), [("twocolumn", 1), ("onecolumn", 60)])
def test_a_reports_tables_compile_in_a_paper(tmp_path, layout, sentences):
    wide = Grid(["System", *"abcde"], [["dice-w1", *["73.0 (70.9–75.1)"] * 5]], (1, 2, 3, 4, 5), marked=(0,))
    write_report(tmp_path / "tables.tex", "50% done", [wide, Grid(["Id", "Text"], [["[1]", TURKISH]] * sentences)])
    packages = re.search(r"\\usepackage\{.*?\}", (tmp_path / "tables.tex").read_text("utf-8"))[0]
    paper = rf"\documentclass[{layout}]{{article}}\usepackage[T1]{{fontenc}}\usepackage{{lmodern}}{packages}"
    (tmp_path / "paper.tex").write_text(paper + r"\begin{document}\input{tables}\end{document}", "utf-8")
    command = ["pdflatex", "-interaction=nonstopmode", "-no-shell-escape", "paper"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, errors="replace")
    assert done.returncode == 0 and "Overfull" not in done.stdout, done.stdout[-2000:]


def test_the_paper_has_the_last_benchmark_only_while_it_is_of_the_released_pairs(new_project):
    project, labels = new_project(raters=1), [0, 1] * 8
    pairs = pairs_for(labels)
    add_ratings(project, [[4 * label] for label in labels[:14]], pairs[:14])

    def baselines():
        notes = project.export_corpus(project.folder / "r").notes
        return section((project.folder / "r/paper/report.md").read_text("utf-8"), "Baselines"), " ".join(notes)

    before, _ = baselines()
    scored = project.benchmark(systems=["dice-w1"], split="test")
    project.benchmark(systems=["always-yes"], folds=2)
    table, notes = baselines()
    assert before.startswith("No benchmark") and "benchmark" not in notes
    assert scored.signature in table.replace("\\|", "|") and "always-yes" not in table
    assert "| dice-w1 | 100.0 (" in table and "| Paraphrases (%) | 0.0 | 100.0 |" in table
    assert "dice-w1" in (project.folder / "r/paper/report.tex").read_text("utf-8")
    add_ratings(project, [[0], [4]], pairs[14:])
    stale, notes = baselines()
    assert stale == before and "paraloom benchmark --split test" in notes


def test_the_data_statement_has_the_answers_and_says_what_is_open(new_project):
    project = new_project(raters=2)
    add_ratings(project, [[4, 5], [0, 0]])
    configure(project, "statement", pay="12 euros an hour", ethics_approval="  ")
    notes = project.export_corpus(project.folder / "r").notes
    card, report = ((project.folder / "r" / name).read_text("utf-8") for name in ("README.md", "paper/report.md"))
    statement = section(card, "Data statement")
    assert statement == section(report, "Data statement") and statement.count("Not answered by the authors.") == 7
    assert "\nPay: 12 euros an hour.\n" in statement and "from 2 raters" in statement and "no consent" in statement
    assert "Open questions in the data statement: 7." in " ".join(notes)
