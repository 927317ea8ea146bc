//! Django's test runner, and environments that are not active.

use std::process::Command;

use crate::support::{Project, python};

#[test]
fn djangos_runner_judges_mutants_on_its_test_database() {
    let manage = "import os, sys\nos.environ.setdefault('DJANGO_SETTINGS_MODULE', 'site_.settings')\n";
    let settings = "SECRET_KEY = 'x'\nINSTALLED_APPS = ['books']\nDATABASES = {'default': {'ENGINE': 'django.db.backends.sqlite3', 'NAME': 'real.db'}}\n";
    let models = r#"
from django.db import models
class Book(models.Model):
    pages = models.PositiveIntegerField()
    def longer(self):
        return Book.objects.filter(pages__gt=self.pages * 2).count() + 1
"#;
    let migration = r#"
from django.db import migrations, models
class Migration(migrations.Migration):
    operations = [migrations.CreateModel("Book", [("id", models.AutoField(primary_key=True)), ("pages", models.PositiveIntegerField())])]
"#;
    let tests = r#"
from django.test import TestCase
from books.models import Book
class Tests(TestCase):
    def test_longer(self):
        Book.objects.create(pages=15)
        Book.objects.create(pages=21)
        self.assertEqual(Book.objects.create(pages=10).longer(), 2)
class Slow(TestCase):
    def test_nothing(self): self.assertFalse(Book.objects.exists())
"#;
    let project = Project::new(&[
        ("manage.py", manage),
        ("site_/__init__.py", ""),
        ("site_/settings.py", settings),
        ("books/__init__.py", ""),
        ("books/models.py", models),
        ("books/tests.py", tests),
        ("books/migrations/__init__.py", ""),
        ("books/migrations/0001_initial.py", migration),
    ])
    .on("full");
    let ran = project.run("mutate --json").exits(0);
    assert!(ran.section("mutants").iter().all(|mutant| mutant["file"] == "books/models.py"));
    assert!(ran.section("mutants").iter().filter(|mutant| mutant["tests"]["status"] == "killed").count() > 3);
    let narrowed = project.run("mutate --json -- books.tests.Slow").exits(0);
    assert!(narrowed.section("mutants").iter().all(|mutant| mutant["tests"]["status"] != "killed"));
    project.run("scan --json --no-tests").exits(0).can_call(&["books.models.Book.longer"]);
    assert!(!project.files().iter().any(|path| path.ends_with(".db")));
}

#[test]
fn an_environment_above_the_project_or_in_poetrys_cache_is_found() {
    let project = Project::new(&[
        ("pyproject.toml", ""),
        ("packages/one/pyproject.toml", ""),
        ("packages/one/m.py", "import only_there\ndef f(x: int): return x\n"),
    ]);
    let scan = |variables: &[(&str, &str)]| -> crate::support::Ran {
        let mut command = Command::new(env!("CARGO_BIN_EXE_covary"));
        command
            .args(["scan", "--json", "packages/one"])
            .current_dir(&project.folder)
            .env_remove("VIRTUAL_ENV");
        command.envs(variables.iter().copied()).output().unwrap().into()
    };
    let create = |folder: &std::path::Path| {
        assert!(
            Command::new(python("3.11"))
                .args(["-m", "venv", "--without-pip"])
                .arg(folder)
                .status()
                .unwrap()
                .success()
        );
        std::fs::write(folder.join("lib/python3.11/site-packages/only_there.py"), "").unwrap();
    };
    scan(&[]).cannot_call("m.f", "`--python` names another");

    let hash = "import base64, hashlib, sys; print(base64.urlsafe_b64encode(hashlib.sha256(sys.argv[1].encode()).digest()).decode()[:8])";
    let hash = Command::new(python("3.11")).args(["-c", hash]).arg(&project.folder).output().unwrap().stdout;
    let cache = project.beside("cache", &[]);
    create(&cache.join(format!("virtualenvs/root-{}-py3.11", String::from_utf8(hash).unwrap().trim())));
    scan(&[("POETRY_CACHE_DIR", cache.to_str().unwrap())]).can_call(&["m.f"]);

    create(&project.folder.join(".venv"));
    scan(&[]).can_call(&["m.f"]);
}

#[test]
fn hints_that_are_evaluated_late_work_on_the_newest_python() {
    let source = "from typing import Callable\ntype Step = Callable[[int], int]\ndef twice(step: Step, n: int, later: Absent = None): return step(step(n))\n";
    let tests = "from m import twice\ndef test_twice(): assert twice(abs, -1) == 1\n";
    let project = Project::new(&[("m.py", source), ("test_m.py", tests)]).on("3.14");
    project.run("scan --json --no-tests").exits(0).can_call(&["m.twice"]);
    assert!(
        project
            .run("mutate --json")
            .exits(0)
            .section("mutants")
            .iter()
            .any(|own| own["tests"]["status"] == "killed")
    );
}
