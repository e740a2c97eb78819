import pytest

from robotic_arm_ik.base import xml_files, yaml_files
from robotic_arm_ik.base.errors import FileError
from robotic_arm_ik.base.text_files import MAX_TEXT_BYTES, read_text
from robotic_arm_ik.base.xml_files import parse_xml
from robotic_arm_ik.base.yaml_files import read_yaml


@pytest.fixture
def yaml_of(tmp_path):
    def read(text):
        (tmp_path / "f.yaml").write_text(text)
        return read_yaml(tmp_path / "f.yaml")

    return read


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "latin-1"]
)
def test_text_is_the_same_however_it_was_saved(tmp_path, encoding, line_end):
    (tmp_path / "f").write_bytes(f"coude: é{line_end}größe".encode(encoding))
    assert read_text(tmp_path / "f") == "coude: é\ngröße"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be", "gb18030", "cp1252"])
@pytest.mark.parametrize("text", ["", "°: 1\n", "name,x\né,1\n\n", '"±1 €"', "# “a”\n"])
def test_short_texts_are_not_taken_for_another_script(tmp_path, text, encoding):
    text = f'<?xml encoding="{encoding}"?>{text}' if encoding == "gb18030" else text
    (tmp_path / "f").write_bytes(text.encode(encoding))
    assert read_text(tmp_path / "f") == text


def test_an_undeclared_code_page_spoils_only_its_own_letters(tmp_path):
    (tmp_path / "f").write_bytes("# 肘、手首\nx: 1".encode("shift-jis"))
    assert read_text(tmp_path / "f").endswith("\nx: 1")


def test_a_file_that_cannot_be_used_is_named(tmp_path):
    (tmp_path / "big").write_bytes(b" " * (MAX_TEXT_BYTES + 1))
    for name, cause in (("big", "limit of 8 MB"), ("absent", "No such file"), ("", "directory")):
        with pytest.raises(FileError, match=f"{tmp_path.name}.*{cause}"):
            read_text(tmp_path / name)


def test_xml_keeps_its_line_numbers_past_what_expat_would_refuse():
    root = parse_xml('\n<!-- ---\n--->\n<?xml version="1.0"?>\n<a>\n<b/></a>', "f")
    assert (root.place, root.first("b").place) == ("f:5", "f:6")


def test_a_plain_entity_is_expanded():
    root = parse_xml('<!DOCTYPE a [<!ENTITY pi "3.14">]><a x="&pi;"/>', "f")
    assert root.number("x", "a") == 3.14


@pytest.mark.parametrize(
    "text",
    [
        "<a>" * (xml_files.MAX_DEPTH + 1),
        "<a>" + "<b/>" * xml_files.MAX_ELEMENTS,
        '<!DOCTYPE a [<!ENTITY x "lol"><!ENTITY y "&x;&x;">]><a>&y;</a>',
        f'<!DOCTYPE a [<!ENTITY x "{"x" * 10_000}">]><a>{"&x;" * 10_000}</a>',
        '<!DOCTYPE a [<!ENTITY x SYSTEM "other.xml">]><a>&x;</a>',
    ],
    ids=["deep", "wide", "nested entity", "repeated entity", "external entity"],
)
def test_xml_beyond_a_limit_is_refused(text):
    with pytest.raises(FileError, match=r"f:1: .*limit"):
        parse_xml(text, "f")


def test_yaml_is_read_as_its_reader_asks(yaml_of):
    values = yaml_of("a: 1e-3\nb: !degrees 180\nc: no\nd: &d {x: 1}\ne: {<<: *d, y: 2}\n---\n")
    a, b, c, _, e = values.mapping().values()
    assert (a.number(), b.number()) == pytest.approx((0.001, 3.14159265))
    assert (c.text(), c.flag(), list(e.mapping())) == ("no", False, ["x", "y"])


def test_a_unit_before_a_list_counts_for_its_numbers(yaml_of):
    angles, lengths = yaml_of("[!degrees [180, !radians 1], !millimeters [40, !meters 2]]").items()
    assert angles.numbers() + lengths.numbers() == pytest.approx([3.14159265, 1, 0.04, 2])


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("size: 1\nsise: 2", r":2: .*did you mean 'size'"),
        ("size: 1\nsize: 2", ":2: .*twice"),
        ("\nsize: 1,5", ":2: size: .*decimal point"),
        ("size: .nan", ":1: size: must be a finite number"),
        ("size: [1", "is not valid YAML"),
        ("size:\n\t- 1", "line 2 has a tab"),
        ("size:\xa01\nother: 2", "line 1 has a no-break space"),
        ("size: 1\n---\nsize: 2", ":3: .*second document"),
        ("# nothing", "is empty"),
        ("{}", "needs the key 'size'"),
        ("size: " + "[" * (yaml_files.MAX_DEPTH + 1), "nested deeper"),
        ("size: &a [*a]", "more values"),
        ("- &0 [1]\n" + "".join(f"- &{n + 1} [*{n}, *{n}]\n" for n in range(40)), "more values"),
    ],
)
def test_bad_yaml_is_refused_with_its_line(yaml_of, text, cause):
    with pytest.raises(FileError, match=rf"f\.yaml.*{cause}"):
        yaml_of(text).mapping(["size"], required=["size"])["size"].number()
