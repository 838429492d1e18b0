import ast
import re
import subprocess
import sys
import zipfile
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

import annstudio as ann
from annstudio.core.language import spaced
from annstudio.core.resources import resource
from annstudio.core.text import counted, msg, tr
from resources.translations import catalogue

HAN = "[\u4e00-\u9fff]"


@pytest.fixture(scope="module")
def translations():
    return catalogue.translations(catalogue.read())


@pytest.fixture(scope="module")
def ids():
    return catalogue.source_ids()


def test_every_id_is_translated(ids, translations):
    assert [id for id in ids if id not in translations] == [], "Run resources/translations/catalogue.py"


def test_the_catalogue_holds_no_dead_id(ids):
    assert [entry.id for entry in catalogue.read() if entry.id and entry.id not in ids] == []


def test_every_id_is_a_literal_that_can_be_extracted():
    hidden = [f"{file}:{id.lineno}" for file, id in catalogue.id_arguments() if not isinstance(id, ast.Constant)]
    assert hidden == []


def test_translations_keep_their_placeholders_and_menu_keys(translations):
    def marks(text):
        return catalogue.placeholders(text), [key.upper() for key in re.findall(r"&(\w)", text)]

    assert {id: text for id, text in translations.items() if marks(id) != marks(text)} == {}


def test_sentences_are_chinese_with_full_width_punctuation(translations):
    sentences = {id: text for id, text in translations.items() if re.search(r"(\b[a-z]{2,} ){3}", id)}
    assert len(sentences) > 500
    assert [id for id, text in sentences.items() if not re.search(HAN, text)] == []
    assert [text for text in translations.values() if re.search(f"{HAN}([,;?!.]|: )", text)] == []


def test_the_textbooks_terms_are_used(translations):
    ann.set_language("zh_CN")
    for id, term in {
        "Perceptron": "感知器",
        "Learning rate": "学习率",
        "Hidden layer": "隐含层",
        "Radial basis": "径向基",
        "Competitive": "竞争型",
    }.items():
        assert term in tr(id)
    assert [text for text in translations.values() if re.search("感知机|隐藏层|学习速率", text)] == []


def test_no_two_kinds_or_settings_of_a_kind_share_a_chinese_name():
    ann.set_language("zh_CN")
    assert len({str(kind.title) for kind in ann.kinds().values()}) == len(ann.kinds())
    for kind in ann.kinds().values():
        labels = Counter(str(label) for label in {about.label for _, about, _ in kind().walk()})
        assert max(labels.values(), default=1) == 1, (kind.key, labels)


def test_a_message_follows_the_language_whenever_it_was_made():
    message = counted(1200, "{n} row", "{n} rows")
    ann.set_language("zh")
    assert str(message) == "1,200 行"
    assert tr("No such {thing} is in the catalogue.", thing="id") == "No such id is in the catalogue."
    ann.set_language("en_GB")
    assert str(message) == "1,200 rows"
    with pytest.raises(ann.AnnError, match="en, zh_CN"):
        ann.set_language("fr")


def test_one_english_word_can_have_two_meanings():
    assert tr("Recall##of a class") == tr("Recall") == "Recall"
    ann.set_language("zh_CN")
    assert (tr("Recall##of a class"), tr("Recall")) == ("召回率", "回想")


def test_chinese_is_spaced_only_from_latin_letters_and_digits():
    assert tr("actual {name}", name="强度") == "actual 强度"
    assert spaced(["强度。", "水泥"]) == "强度。 水泥"
    ann.set_language("zh_CN")
    assert tr("actual {name}", name="强度") == "实际强度"
    assert tr("actual {name}", name="strength") == "实际 strength"
    assert spaced(["好。", "R² 0.9", "。"]) == "好。R² 0.9。"
    assert spaced([]) == ""


@given(st.text("强 度，a{}#"))
def test_the_users_text_passes_through_untouched(text):
    ann.set_language("zh_CN")
    assert str(msg("“{name}”", name=text)) == f"“{text}”"


def test_names_numbers_and_files_do_not_depend_on_the_language(tmp_path):
    table, seen = ann.read_table(resource("examples", "iris.csv")), {}
    for language in ("en", "zh_CN"):
        ann.set_language(language)
        result = ann.train(ann.network("bp", hidden=3, trainer="lm", epochs=5), table)
        clusters = ann.train(ann.network("competitive", units=3, epochs=3), table).model.annotate(table)
        ann.save(result.model, tmp_path / "net.ann")
        with zipfile.ZipFile(tmp_path / "net.ann") as file:
            stored = {name: file.read(name) for name in file.namelist()}
        seen[language] = (list(result.model.annotate(table)), list(clusters), result.stop_reason, stored)
    assert seen["en"] == seen["zh_CN"]
    assert str(ann.load(tmp_path / "net.ann").verdict).startswith("测试集准确率")


def test_the_command_line_is_english_unless_asked(monkeypatch):
    def listed():
        command = [sys.executable, "-m", "annstudio", "networks"]
        return subprocess.run(command, capture_output=True, check=True, encoding="utf-8").stdout

    monkeypatch.setenv("LANGUAGE", "zh_CN")
    monkeypatch.delenv("ANNSTUDIO_LANGUAGE")
    assert not re.search(HAN, listed())
    monkeypatch.setenv("ANNSTUDIO_LANGUAGE", "zh_CN")
    assert "径向基" in listed()


def test_the_script_lists_what_is_missing_and_merges_it(tmp_path, capsys):
    (tmp_path / "a.py").write_text('msg("Old")\ncounted(n, "{n} cat", "{n} cats", x=tr("Two\\n" "lines"))')
    ids, path = catalogue.source_ids(tmp_path), tmp_path / "zh_CN.po"
    assert list(ids) == ["Old", "{n} cat", "{n} cats", "Two\nlines"]
    merged = dict(catalogue.paired("\n".join(catalogue.listing(ids)), "2 {n} 只猫\n3 猫\n4 两\\n行\n"))
    assert merged == {"{n} cat": "{n} 只猫", "Two\nlines": "两\n行"}
    assert "3 is left out" in capsys.readouterr().err
    path.write_text('# Kept.\nmsgid ""\nmsgstr ""\n\nmsgid "Dead"\nmsgstr "x"\n')
    catalogue.write(ids, merged | {"Dead": "x"}, path)
    assert catalogue.translations(catalogue.read(path)) == merged
    assert path.read_text(encoding="utf-8").startswith("# Kept.")
