import gzip
import io
from contextlib import suppress

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gbfs.bags import BagSet, is_bag_file, load_bags, read_bags, to_costs_csv, to_csv, to_gmt, to_json
from gbfs.bags.contents import typed_cost

COLUMNS = ["ALT", "AST", "urea", "Na", "age"]
MEMBERS = {"liver": ("ALT", "AST"), "kidney": ("urea", "Na")}
ROWS = "ALT,liver\nAST,liver\nurea,kidney\nNa,kidney\n"


def load(text, name="bags.csv", columns=COLUMNS, existing=None):
    return load_bags({name: text.encode()}, columns, existing)


SPELLINGS = {
    "plain.csv": "feature,bag\n" + ROWS,
    "no header.csv": ROWS,
    "foreign header.csv": "Messwert,Gruppe\n" + ROWS,
    "title.csv": "Lab panels, 2024\n\nGene Symbol,Pathway\n" + ROWS + "\nSource: the lab\n",
    "bag first.tsv": "liver\tALT\nliver\tAST\nkidney\turea\nkidney\tNa\n",
    "case.csv": "Group;Variable\nliver; alt\nLiver. ;Ast\nkidney;UREA\nkidney;na\n",
    "padded.csv": "feature,bag\n" + ROWS.replace("ALT", "ALT\0"),
    "more columns.csv": ",gene_id,gene_symbol,gs_name\n" + "".join(f"0,7,{row}\n" for row in ROWS.split()),
    "merged cells.csv": "bag,feature\nliver,ALT\n,AST\nkidney,urea\n,Na\n",
    "unbagged.csv": "feature,bag\n" + ROWS + "age,\n",
    "from R.csv": "feature,bag\n" + "".join(f"1,{row}\n" for row in [*ROWS.split(), "age,NA"]),
    "lists.csv": 'bag,members\nliver,"ALT, AST"\nkidney,urea; Na\n',
    "column each.csv": "liver,kidney\nALT,urea\nAST,Na\n",
    "row each.csv": "liver,ALT,AST\nkidney,urea,Na\n",
    "plain.gmt": 'liver\t"an open quote\tALT\tAST\t\t\r\nkidney\t\turea\tNa\n',
    "na.gmt": "liver\tna\tALT\tAST\nkidney\tna\turea\tNa\n",
    "no descriptions.gmt": "liver\tALT\tAST\nkidney\turea\tNa\n",
    "commas.gmt": "liver,x,ALT,AST\nkidney,y,urea,Na\n",
    "plain.json": '{"liver": ["ALT", "AST"], "kidney": ["urea", "Na"]}',
    "inverse.json": '{"ALT": "liver", "AST": "liver", "urea": "kidney", "Na": "kidney"}',
    "msigdb.json": '{"liver": {"geneSymbols": ["ALT", "AST"]}, "kidney": {"geneSymbols": ["urea", "Na"]}}',
    "records.json": '[{"bag": "liver", "genes": ["ALT", "AST"]}, {"bag": "kidney", "genes": ["urea", "Na"]}]',
}  # fmt: skip


@pytest.mark.parametrize("name", SPELLINGS)
def test_every_way_of_writing_the_bags_reads_the_same(name):
    bags = load(SPELLINGS[name], name).bags
    assert bags == BagSet(MEMBERS, only_bagged=name.endswith(".gmt"))


def test_workbooks_and_packed_files_are_read(tmp_path):
    pd.read_csv(io.StringIO(SPELLINGS["plain.csv"])).to_excel(tmp_path / "bags.xlsx", startrow=2, startcol=1)
    (tmp_path / "bags.gmt.gz").write_bytes(gzip.compress(SPELLINGS["na.gmt"].encode()))
    for path in tmp_path.iterdir():
        assert read_bags(path) == {name: list(held) for name, held in MEMBERS.items()}


@pytest.mark.parametrize(
    ("text", "bag_costs", "feature_costs"),
    [
        (
            "feature,bag,cost\nALT,liver,4\nAST,liver,4\nurea,kidney,2\nNa,kidney,",
            {"liver": 4, "kidney": 2},
            {},
        ),
        ("feature,bag,cost\nALT,liver,4\nAST,liver,5\nurea,kidney,\nNa,kidney,n/a", {}, {"ALT": 4, "AST": 5}),
        ("feature;bag;Bag cost (€);own cost\nALT;liver;4,5;1\nAST;liver;;", {"liver": 4.5}, {"ALT": 1}),
        ('Bag,Price\nLIVER,"$1,200.50"\nkidney,0', {"liver": 1200.5, "kidney": 0}, {}),
        ("test,cost\nliver,3\nage,1", {"liver": 3}, {"age": 1}),
        ("ALT,7.25\nAST,1", {}, {"ALT": 7.25, "AST": 1}),
        ('{"liver": 3, "kidney": 1.234}', {"liver": 3, "kidney": 1.234}, {}),
        ('{"liver": {"members": ["ALT", "AST"], "cost": 3}}', {"liver": 3}, {}),
    ],
)
def test_costs_go_to_the_bags_or_features_that_they_name(text, bag_costs, feature_costs):
    bags = load(text, existing=BagSet(MEMBERS)).bags
    assert (bags.bag_costs, bags.feature_costs) == (bag_costs, feature_costs)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "no bags"),
        ("ALT\nAST\n", "one column"),
        ("ALT,1\nAST,2\n", "could be costs or the names of bags"),
        ("feature;cost\nALT;1,250\nAST;3\n", "could be 1250 or 1.250"),
        ("feature,cost\nALT,cheap\n", 'cost of "ALT" is "cheap"'),
        ("feature,cost\nALT,#DIV/0!\nAST,2\n", 'cost of "ALT" is "#DIV/0!"'),
        ("feature,cost\nALT,-2\n", 'cost of "ALT" is -2'),
        ("feature,bag,bag cost\nALT,liver,1\nAST,liver,2\n", '"liver" has two costs'),
        ('{"liver": ["ALT"], "liver": ["AST"]}', '"liver" is listed twice'),
        ('{"liver": ["ALT",]}', "not valid JSON.*line 1"),
        ('{"liver": [["ALT"]]}', "list of names"),
        ("feature,bag\nENSG01,liver\n", 'like "ENSG01", and the table like "ALT"'),
    ],
)
def test_a_bad_or_ambiguous_file_gets_a_message_that_names_the_cause(text, cause):
    with pytest.raises(ValueError, match=cause):
        load(text)


def test_a_name_that_fits_two_columns_is_not_guessed():
    match = load('{"b": ["CAT", "dog", "Dog ", "emu", "elk"]}', columns=["Cat", "cat", "dog", "Dog", "EMU"])
    assert match.bags.members == {"b": ("dog", "EMU")}
    assert (match.found, match.unmatched) == (2, ("CAT", "Dog ", "elk"))
    assert '"CAT" could be any of "Cat", "cat"' in " ".join(match.notes)


def test_with_almost_no_match_names_from_both_sides_are_shown():
    genes = "\t".join(f"GENE{i}" for i in range(100))
    match = load(f"set\tna\t{genes}", "sets.gmt", ["gene1", *(f"{i}_at" for i in range(100))])
    assert match.almost_none
    assert all(name in match.notes[1] for name in ("GENE0", "0_at"))


def test_a_table_of_samples_is_not_taken_for_bags():
    assert is_bag_file("x.csv", ROWS.encode(), COLUMNS)
    assert not is_bag_file("x.csv", b"sample,group\ns1,case\ns2,control\n", COLUMNS)
    assert not is_bag_file("x.tsv", b"id\turl\tlabel\n1\thttp://a.example\tspam\n", COLUMNS)


def test_hallmark_sets_match_the_leukemia_genes(data_dir, load_set):
    path = data_dir / "wild" / "h.all.v7.0.symbols.gmt"
    match = load_bags({path.name: path.read_bytes()}, list(load_set("leukemia_symbols")[0].columns))
    assert (len(match.bags.members), match.listed, match.bags.only_bagged) == (50, 4384, True)
    assert match.found == len(match.bags.bagged) >= 3387


def test_heart_costs_go_to_features_though_six_bags_share_their_names(data_dir, load_set):
    files = {path.name: path.read_bytes() for path in (data_dir / "sets").glob("heart_cleveland.*.json")}
    bags = load_bags(files, list(load_set("heart_cleveland")[0].columns)).bags
    assert (len(bags.members), len(bags.bag_costs), len(bags.feature_costs)) == (9, 0, 13)


def test_names_that_look_like_formulas_stay_text_in_a_spreadsheet():
    assert b'"\'=1+1","\'@x"' in to_csv(BagSet({"@x": ("=1+1",)}))


names = st.text("ab1 ,;'\"=-{[λ#", min_size=1, max_size=5).filter(lambda name: name == " ".join(name.split()))
costs = st.floats(0, 1e6)


@st.composite
def bag_sets(draw):
    columns = draw(
        st.lists(names | st.sampled_from(["bag", "cost", "na"]), min_size=1, max_size=6, unique=True)
    )
    held = st.lists(st.sampled_from(columns), min_size=1).map(tuple)
    members = draw(
        st.dictionaries(names | st.sampled_from(["members", "bags"]), held, min_size=1, max_size=4)
    )
    bag_costs = draw(st.dictionaries(st.sampled_from(list(members)), costs))
    feature_costs = draw(st.dictionaries(st.sampled_from(columns), costs))
    return columns, BagSet(
        members, bag_costs, feature_costs, draw(st.booleans()), tuple(members)[: draw(st.integers(0, 2))]
    )


@settings(max_examples=150)
@given(bag_sets())
def test_what_is_saved_reads_back_the_same(drawn):
    columns, bags = drawn

    def parts(files):
        read = load_bags(files, columns).bags
        return read.members, read.bag_costs, read.feature_costs

    whole = bags.members, bags.bag_costs, bags.feature_costs
    assert load_bags({"b.json": to_json(bags)}, columns).bags.learned == bags.learned
    assert parts({"b.json": to_json(bags)}) == whole
    assert parts({"b.csv": to_csv(bags)}) == whole
    cost_file = {"costs.csv": to_costs_csv(bags)} if bags.bag_costs or bags.feature_costs else {}
    assert parts({**cost_file, "b.gmt": to_gmt(bags)}) == whole


pieces = st.sampled_from(
    [*COLUMNS, *',;\t\n"{}[]:', "feature", "bag", "cost", "bag cost", "1", "2.5", "null", '"members"']
)


@settings(max_examples=300)
@given(
    st.sampled_from(list(SPELLINGS)),
    st.lists(st.tuples(st.integers(0, 90), st.integers(0, 9), pieces), max_size=5),
)
def test_a_damaged_file_gives_columns_or_a_value_error(name, damage):
    text = SPELLINGS[name]
    for at, length, piece in damage:
        text = text[:at] + piece + text[at + length :]
    with suppress(ValueError):
        assert load(text, name).bags.bagged <= set(COLUMNS)


def test_a_blank_cost_is_noted_unless_another_row_gives_it():
    rows = b"feature,bag,bag cost,feature cost\nALT,liver,3,\nAST,liver,,\nurea,kidney,,\n"
    notes = load_bags({"b.csv": rows}, COLUMNS).notes
    assert notes[1:] == ('The cost of "kidney" is blank: it counts as the others\' mean.',)
    assert 'The cost of "AST" is blank' in load_bags({"c.json": b'{"ALT": 1, "AST": null}'}, COLUMNS).notes[1]


def test_a_typed_cost_takes_either_decimal_mark_and_is_never_dropped_in_silence():
    assert [typed_cost("x", text) for text in ("1,5", " 1.5", "", None, "1e-07")] == [
        1.5,
        1.5,
        None,
        None,
        1e-7,
    ]
    for text in ("cheap", "-1", "1,250"):
        with pytest.raises(ValueError, match="cost"):
            typed_cost("x", text)
