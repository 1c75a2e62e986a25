import csv
import json
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from docclust.clustering.numeric import METHODS, Recipe
from docclust.points import Points, cluster_points, read_points
from docclust.points.numerals import number, numbers

DOCS = Path(__file__).parents[2] / "docs"
EXAMPLE = DOCS / "examples" / "points.csv"
TRICKY = ["=1+1", "a|b", "</script><img src=x onerror=alert(1)>", "{{scene}} & <!--"]


@pytest.fixture
def table(tmp_path):
    def write(text):
        path = tmp_path / "table.csv"
        path.write_text(text, encoding="utf-8")
        return path

    return write


@pytest.fixture
def result(run):
    def result(*arguments):
        done = run("points", *arguments, "--format", "json")
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)

    return result


def named(values):
    values = np.asarray(values, float)
    return Points([f"r{row}" for row in range(len(values))], [f"c{n}" for n in range(values.shape[1])], values)


def blobs(*sizes, seed=0):
    places = np.array([[0, 0], [20, 0], [0, 20], [20, 20], [40, 40]])
    return np.repeat(places[: len(sizes)], sizes, axis=0) + np.random.default_rng(seed).normal(size=(sum(sizes), 2))


def test_the_worked_example(result):
    found = result(EXAMPLE, "--init", "A,B", "--steps")
    one, two, three = found["steps"]
    assert one["squared_distances"] == [[0, 1], [1, 0], [13, 8], [25, 18]]
    np.testing.assert_allclose(one["centroids"], [[1, 1], [11 / 3, 8 / 3]])
    assert [round(line[1], 2) for line in two["squared_distances"][2:]] == [0.22, 3.56]
    assert (one["labels"], two["labels"], three["labels"]) == ([0, 1, 1, 1], [0, 0, 1, 1], [0, 0, 1, 1])
    assert (three["squared_distances"][0][0], three["squared_distances"][3][1]) == (0.25, 0.5)
    assert two["centroids"] == found["centroids"] == [[1.5, 1], [4.5, 3.5]]
    assert three["objective"] == found["sse"] == 1.5


def test_the_docs_show_what_is_printed(run):
    assert run("points", EXAMPLE, "--init", "A,B", "--steps").stdout in (DOCS / "points.md").read_text(encoding="utf-8")


def test_init_sets_the_order(result):
    assert result(EXAMPLE, "--init", "d, a")["labels"] == [1, 1, 0, 0]


def test_manhattan_steps_use_medians_and_say_so(run):
    shown = run("points", EXAMPLE, "--init", "A,B", "--steps", "-p", 1).stdout
    assert "Round 1: Manhattan distances" in shown
    assert "Centre 2 moves from (2, 1) to (4, 3)." in shown


@pytest.mark.parametrize(
    "text",
    [
        "tên;x;y\nA;1,5;1\nB;2,25;1\nC;1.004,5;3\nD;1.005;4\n",
        'name,x,y\nA,"1,5",1\nB,"2,25",1\nC,"1004,5",3\nD,1005,4\n',
        'name,x,y\nA,$1.50,1\nB,$2.25,1\nC,"$1,004.50",3\nD,"$1,005",4\n',
        "Prices\n\nSTT,name,x,y,note\n1,A,1.5,1,\n2,B,2.25,1,ok\n\n3,C,1004.5,3,\n4,D,1005,4,\n,Total,2013.25,9,\n",
        "A\t1.5\t1\nB\t2.25\t1\nC\t1004.5\t3\nD\t1005\t4\n",
        "id,x,y\n70,1.5,1\n900,2.25,1\n3,1004.5,3\n14,1005,4\n",
    ],
)
def test_tables_as_people_save_them(result, table, text):
    assert result(table(text), "-k", 2)["centroids"] == [[1.875, 1], [1004.75, 3.5]]


@given(st.floats(-1e9, 1e9), st.sampled_from([",.", ".,", " ,", "'."]))
def test_any_grouping_reads_back(value, marks):
    assert number(f"{value:,.3f}".translate(str.maketrans(",.", marks)), marks[1]) == float(f"{value:.3f}")


def test_points_that_may_group_thousands_are_asked_about(run, result, table):
    assert "'25.000' may be 25 or 25000" in run("points", table("tên;giá\nA;900\nB;25.000\nC;1.250\n")).stderr
    assert result(table("name,x\nA,1.250\nB,2.125\n"), "-k", 1)["centroids"] == [[1.6875]]


def test_an_unclear_comma_is_asked_about(run, result, table):
    path = table("name;x\nA;1,250\nB;2,500\n")
    assert "'1,250' may be 1250 or 1.25" in run("points", path).stderr
    assert result(path, "-k", 1, "--decimal", "comma")["centroids"] == [[1.875]]
    assert result(path, "-k", 1, "--decimal", "point")["centroids"] == [[1875]]


@pytest.mark.parametrize("cell", ["", "abc", "nan", "inf", "1e999", "1_0", "1.2.3", "--3"])
def test_a_bad_cell_is_named(run, table, cell):
    done = run("points", table(f"name,x,y\nA,1,1\nB,2,{cell}\nC,4,3\n"))
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (1, "", 1)
    assert "row 2 (B), column y" in done.stderr


@pytest.mark.parametrize(
    ("arguments", "code", "cause"),
    [
        (["-k", 5], 1, "k is 5, but the number of rows is 4"),
        (["-k", 0], 2, "-k"),
        (["--init", "A,Z"], 2, "'Z'"),
        (["--init", "A,A"], 2, "same point"),
        (["--init", "A,B", "-k", 3], 2, "names 2 rows"),
        (["--steps", "--method", "pam"], 2, "rounds of k-means"),
        (["--fuzzifier", 3], 2, "only to --method fuzzy"),
        (["--method", "fuzzy", "--fuzzifier", 1], 2, "above 1"),
        (["-p", 0.5], 2, "1 or more"),
        (["--k-range", "3:2"], 2, "smaller first"),
        (["--columns", "z"], 2, "no column 'z'"),
        (["-o", "out.doc"], 2, "format"),
        (["-o", EXAMPLE], 2, "also an input"),
    ],
)
def test_a_wrong_call_gets_one_line(run, arguments, code, cause):
    done = run("points", EXAMPLE, *arguments)
    assert (done.returncode, done.stderr.count("\n")) == (code, 1)
    assert cause in done.stderr


def test_standardising_gives_each_column_a_say(result, table):
    path = table("name,pay,age,same\nA,100,1,7\nB,300,1,7\nC,200,9,7\nD,400,9,7\n")
    assert result(path, "-k", 2)["labels"] == [0, 1, 0, 1]
    found = result(path, "-k", 2, "--standardize")
    assert found["labels"] == [0, 0, 1, 1]
    np.testing.assert_allclose(found["centroids"], [[200, 1, 7], [300, 9, 7]])


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("k", [None, 3])
def test_k_and_the_outliers_are_found(method, k):
    found = cluster_points(named([*blobs(20, 40, 30), [300, -200], [10, 10]]), k, Recipe(method))
    assert list(found.nearest[:90]) == [2] * 20 + [0] * 40 + [1] * 30
    assert list(np.flatnonzero(found.outliers)) == [90, 91]


def test_outliers_can_be_kept_in():
    points = named([*blobs(20, 20), [300, -200]])
    assert list(cluster_points(points, 3, outliers=False).sizes) == [20, 20, 1]
    assert list(cluster_points(points, 3, steps=True).sizes) == [20, 20, 1]


@pytest.mark.parametrize("seed", range(6))
def test_a_small_far_cluster_of_a_large_table_is_kept(seed):
    found = cluster_points(named([*blobs(15_000, 15_000), *(blobs(12) + 900)]), 3, seed=seed)
    assert found.sizes[2] == 12
    assert found.outliers.sum() < 5


@given(
    arrays(np.int64, st.tuples(st.integers(1, 40), st.integers(1, 3)), elements=st.sampled_from([0, 1, 2, 3, 500])),
    st.integers(1, 6),
    st.sampled_from(["kmeans", "medoids"]),
)
def test_no_cluster_is_empty(values, k, method):
    found = cluster_points(named(values), min(k, len(values)), Recipe(method))
    assert len(found.sizes) == min(k, len(np.unique(values, axis=0)))
    assert found.sizes.all()


def test_medoids_and_memberships_are_reported(result):
    assert result(EXAMPLE, "--method", "medoids", "--init", "A,D")["medoids"] == ["A", "D"]
    shares = np.array(result(EXAMPLE, "--method", "fuzzy", "--init", "A,D")["memberships"])
    np.testing.assert_allclose(shares.sum(axis=1), 1)
    assert list(shares[:, 0] > 0.9) == [True, True, False, False]


@pytest.fixture
def tricky(table):
    return table("name,x,<b>y\n" + "".join(f"{name},{at},-{at * at}\n" for at, name in enumerate(TRICKY)))


def test_names_stay_text_in_csv_and_markdown(run, tricky):
    rows = list(csv.reader(run("points", tricky, "--format", "csv").stdout.splitlines()))
    assert [row[0] for row in rows[1:]] == ["'=1+1", *TRICKY[1:]]
    assert rows[2][2] == "-1.0"
    assert "| a\\|b |" in run("points", tricky, "--steps", "--format", "markdown").stdout


def test_the_picture_steps_through_the_rounds(run, page, tmp_path):
    run("points", EXAMPLE, "--init", "A,B", "--steps", "-o", tmp_path / "steps.html")
    page.goto((tmp_path / "steps.html").as_uri())

    def colours():
        return [dot.get_attribute("fill") for dot in page.locator("circle").all()]

    assert page.locator("#back").is_disabled()
    page.click("#next")
    assert page.locator("tr").nth(3).locator("td").all_inner_texts() == ["C", "13", "8", "2"]
    first, second = colours()[:2]
    assert colours() == [first, second, second, second]
    page.keyboard.press("ArrowRight")
    assert colours() == [first, first, second, second] != [first] * 4
    assert "Changed cluster: B." in page.inner_text("#notes")
    page.locator("#slider").fill("4")
    assert "Sum of squared errors: 1.5" in page.inner_text("#notes")
    assert page.locator("#next").is_disabled()


@pytest.mark.parametrize("method", ["kmeans", "fuzzy"])
def test_names_stay_text_in_the_picture(run, page, tricky, tmp_path, method):
    run("points", tricky, "--method", method, "-o", tmp_path / "names.html")
    page.goto((tmp_path / "names.html").as_uri())
    page.keyboard.press("ArrowRight")
    assert page.locator("circle title").all_text_contents() == TRICKY
    assert page.locator("img, b").count() == 0


def test_a_name_that_repeats_is_counted(run, table):
    printed = run("points", table("x,kind\n1,cat\n2,dog\n3,dog\n50,cow\n"), "-k", 2).stdout
    assert "dog (2), cat\n" in printed


@given(
    st.lists(st.sampled_from(["1", " 2 ", "-1.5", "2,5", "1.234", "1,234", "1e3", ".5", ",5", "1_0", "nan", 7, 0.5])),
    st.sampled_from(".,"),
)
def test_a_column_is_read_as_its_cells_are(cells, mark):
    np.testing.assert_array_equal(numbers(cells, mark), [number(cell, mark) for cell in cells])


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("1 1\n2 1\n4 3\n", [[1, 1], [2, 1], [4, 3]]),
        ("x y\n  1.5e+00   2 \n -2.0e+00  10\n", [[1.5, 2], [-2, 10]]),
        ("name x y\nA 1,5 250\nB 2,5 300\n", [[1.5, 250], [2.5, 300]]),
        ("Doanh thu\n1 250\n2 500\n", [[1250], [2500]]),
        ("1,2 500\n7,3 100\n", [[1, 2500], [7, 3100]]),
    ],
)
def test_spaces_separate_numbers_unless_they_group_thousands(tmp_path, text, values):
    (path := tmp_path / "points.txt").write_text(text, encoding="utf-8")
    assert read_points(path, columns=["column 1", "column 2"] * text.startswith("1,")).values.tolist() == values
