//! Arrays, frames, graphs and estimators.

use crate::support::Project;

#[test]
fn series_and_frames_are_compared_as_their_library_would() {
    let source = r#"
import pandas as pd
def series(xs: list[float]): return pd.Series(xs, dtype=float).diff() * 2
def renumbered(df: pd.DataFrame): return df[["k", "v"]].reset_index(drop=True)
def totals(df: pd.DataFrame): return df.groupby("k")["v"].sum()
"#;
    let holding = [
        "series(scale(xs, 2)) == 2 * series(xs)",
        "totals(shuffled(df)) == totals(df)",
        "totals(scale(df, 3, 'v')) == scale(totals(df), 3)",
        "totals(put(df, 'v', df['v'] * 2)) == 2 * totals(df)",
        "renumbered(df[:1]) == renumbered(df)[:1]",
        "same_items(renumbered(reversed(df)), renumbered(df))",
    ];
    let by_labels = "renumbered(reversed(df)) == reversed(renumbered(df))";
    let project = Project::with_laws(source, &[&holding[..], &[by_labels]].concat()).on("full");
    let ran = project.run("check --json --trials 40").exits(1);
    ran.admits(&holding);
    assert_eq!(ran.relation(by_labels)["status"], "violated");
    let paste = ran.relation(by_labels)["counterexample"]["paste"].as_str().unwrap();
    assert!(paste.contains("DataFrame({'k': [") && paste.contains("index=[1, 0]"), "{paste}");
    assert!(
        std::process::Command::new(&project.python)
            .args(["-Bc", paste])
            .current_dir(&project.folder)
            .status()
            .unwrap()
            .success()
    );
}

#[test]
fn arrays_have_dtypes_and_shapes_that_go_together() {
    let source = r#"
import numpy as np
from numpy.typing import NDArray
def invert(image: NDArray[np.uint8]):
    if image.dtype != np.uint8 or image.ndim != 2: raise ValueError("not an image")
    return 255 - image
def apply(X: np.ndarray, w: np.ndarray):
    if X.ndim != 2 or w.shape != X.shape[1:]: raise ValueError("shapes")
    return X @ w
"#;
    let laws = [
        "invert(image[:, ::-1]) == invert(image)[:, ::-1]",
        "apply(shuffled(X), w) == shuffled(apply(X, w))",
    ];
    let ran = Project::with_laws(source, &laws).on("full").run("check --json --trials 60").exits(0);
    ran.admits(&laws);
    let chosen = ran.relation(laws[1])["reason"].as_str().unwrap();
    assert!(
        chosen.contains("X: array[array[float](len='p')](len='n'), w: array[float](len='p')"),
        "{chosen}"
    );
}

#[test]
fn inference_has_the_usual_changes_of_data() {
    let source = r#"
from datetime import datetime, timedelta, timezone
import networkx as nx
import numpy as np
class Nearest:
    def fit(self, X: np.ndarray, y: np.ndarray):
        if X.ndim != 2 or y.shape != (len(X),) or not len(X): raise ValueError("shapes")
        self.level = y.mean()
        return self
    def predict(self, X: np.ndarray): return np.full(len(X), self.level)
def edges(graph): return len(graph.edges) - nx.number_of_selfloops(graph)
def utc_hour(t: datetime): return t.astimezone(timezone.utc).hour
"#;
    let project = Project::new(&[("m.py", source)]).on("full");
    project.run("discover --json --trials 1000 --only fit --only edges --only utc_hour").exits(0).admits(&[
        "after(nearest.fit(shuffled(X), shuffled(y))).predict(X) == after(nearest.fit(X, y)).predict(X)",
        "edges(networkx.relabel_nodes(graph, dict(zip(list(graph), shuffled(list(graph)))))) == edges(graph)",
        "edges(after(graph.add_edge(u, v))) >= edges(graph)",
        "utc_hour(t.astimezone(zone)) == utc_hour(t)",
    ]);
    project.run("check --trials 50").exits(0);
}

#[test]
fn a_recorded_frame_keeps_its_index_and_its_dtypes() {
    let source = r#"
def monthly(df):
    return df["v"].resample("MS").sum() * len(df["k"].cat.categories)
"#;
    let tests = r#"
import pandas as pd
from m import monthly
def test_monthly():
    df = pd.DataFrame({"k": pd.Categorical(["a", "b"]), "v": [1.0, 2.0]}, index=pd.date_range("2024-01-31", periods=2))
    assert len(monthly(df)) == 2
"#;
    let project = Project::new(&[("m.py", source), ("test_m.py", tests)]).on("full");
    project.run("scan --json").exits(0).can_call(&["m.monthly"]);
}
