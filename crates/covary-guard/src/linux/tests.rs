//! Real programs under the guard, with each version of Landlock and with none.

use std::io::Read;
use std::net::{TcpListener, UdpSocket};
use std::os::unix::fs::PermissionsExt;
use std::os::unix::net::UnixListener;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::time::Duration;

use crate::{Activity, Permissions, Policy, Refusal, Role};

const LANDLOCK_VERSIONS: [i64; 6] = [0, 1, 2, 3, 4, i64::MAX];

struct Setup {
    _folder: tempfile::TempDir,
    project: PathBuf,
    policy: Policy,
}

fn setup(role: Role, landlock: i64) -> Setup {
    let folder = tempfile::tempdir().unwrap();
    let [project, scratch] =
        ["project", "scratch"].map(|name| folder.path().canonicalize().unwrap().join(name));
    std::fs::create_dir(&project).unwrap();
    std::fs::create_dir(&scratch).unwrap();
    std::fs::write(project.join("kept"), "precious").unwrap();
    let policy = Policy { landlock, ..Policy::new(role, &Permissions::new(&project), &scratch) };
    Setup { _folder: folder, project, policy }
}

impl Setup {
    /// Runs each statement, and gives the error's name for each that fails, or else `ok`.
    fn attempt(&self, statements: &[&str]) -> (Vec<String>, Activity) {
        let program = "import errno, os, socket, sqlite3, subprocess, sys\n\
            P = sys.argv[1]; KEPT = P + '/kept'\n\
            for statement in sys.argv[2:]:\n  try:\n    exec(statement); print('ok')\n  \
            except Exception as error:\n    print(errno.errorcode.get(getattr(error, 'errno', 0), 'failed'))";
        let found =
            Command::new("python3").args(["-c", "import sys; print(sys.executable)"]).output().unwrap();
        let mut command = Command::new(String::from_utf8(found.stdout).unwrap().trim());
        let (mut reader, writer) = std::io::pipe().unwrap();
        command.args(["-I", "-c", program]).arg(&self.project).args(statements);
        command.current_dir(&self.policy.own[0]).stdin(Stdio::null()).stdout(writer).stderr(Stdio::null());
        let process = self.policy.clone().spawn(command).unwrap();
        let mut output = String::new();
        reader.read_to_string(&mut output).unwrap();
        (output.lines().map(String::from).collect(), process.take_activity())
    }

    #[track_caller]
    fn expect(&self, table: &[(&str, &str)]) -> Activity {
        let statements: Vec<&str> = table.iter().map(|(statement, _)| *statement).collect();
        let (results, activity) = self.attempt(&statements);
        let found: Vec<_> = statements.into_iter().zip(results.iter().map(String::as_str)).collect();
        assert_eq!(found, table, "Landlock {}", self.policy.landlock);
        activity
    }
}

#[test]
fn no_real_file_changes() {
    for (role, landlock) in
        LANDLOCK_VERSIONS.into_iter().flat_map(|own| [(Role::Call, own), (Role::Test, own)])
    {
        let setup = setup(role, landlock);
        let kept = setup.project.join("kept");
        let before = kept.metadata().unwrap();
        let activity = setup.expect(&[
            ("open(KEPT, 'a')", "EACCES"),
            ("os.open(KEPT, os.O_RDONLY | os.O_TRUNC)", "EACCES"),
            ("os.truncate(KEPT, 0)", "EACCES"),
            ("os.chmod(KEPT, 0)", "EACCES"),
            ("os.fchmod(os.open(KEPT, os.O_RDONLY), 0)", "EACCES"),
            ("os.utime(KEPT, (0, 0))", "EACCES"),
            ("os.unlink('kept', dir_fd=os.open(P, os.O_RDONLY))", "EACCES"),
            ("os.rename(KEPT, 'mine')", "EACCES"),
            ("os.link(KEPT, 'mine')", "EXDEV"),
            ("os.symlink(KEPT, 'link'); open('link', 'w')", "EACCES"),
            ("os.symlink(P + '/new', 'dangling'); open('dangling', 'w')", "EACCES"),
            ("open('/dev/fd/%d' % os.open(KEPT, os.O_RDONLY), 'w')", "EACCES"),
            ("sqlite3.connect(P + '/db').execute('create table t(a)')", "failed"),
            ("open(P + '/absent/file', 'w')", "ENOENT"),
            ("os.mkdir(P)", "EEXIST"),
            ("os.makedirs('a/b'); open('a/b/c', 'w'); os.rename('a/b/c', 'd'); os.chmod('d', 0o700)", "ok"),
            ("os.remove('link'); open(os.devnull, 'w'); open(os.path.expanduser('~/log'), 'w')", "ok"),
        ]);
        let after = kept.metadata().unwrap();
        assert_eq!(setup.project.read_dir().unwrap().count(), 1);
        assert_eq!(std::fs::read_to_string(&kept).unwrap(), "precious");
        assert_eq!(after.permissions().mode(), before.permissions().mode());
        assert_eq!(after.modified().unwrap(), before.modified().unwrap());
        assert!(activity.refusals.contains(&Refusal::Write(setup.project.join("db"))), "{activity:?}");
    }
}

#[test]
fn tests_reach_only_their_own_servers() {
    for landlock in LANDLOCK_VERSIONS {
        let setup = setup(Role::Test, landlock);
        let stream = TcpListener::bind("127.0.0.1:0").unwrap();
        let datagram = UdpSocket::bind("127.0.0.1:0").unwrap();
        let local = UnixListener::bind(setup.project.join("socket")).unwrap();
        let [tcp, udp] = [stream.local_addr(), datagram.local_addr()].map(|address| address.unwrap().port());
        let activity = setup.expect(&[
            (&format!("socket.create_connection(('127.0.0.1', {tcp}))"), "EACCES"),
            (&format!("socket.socket(type=socket.SOCK_DGRAM).sendto(b'x', ('127.0.0.1', {udp}))"), "EACCES"),
            (
                &format!(
                    "socket.socket(type=socket.SOCK_DGRAM).sendmsg([b'x'], [], 0, ('127.0.0.1', {udp}))"
                ),
                "EACCES",
            ),
            ("socket.socket(socket.AF_UNIX).connect(P + '/socket')", "EACCES"),
            ("own = socket.create_server(('127.0.0.1', 0)); place = own.getsockname()", "ok"),
            ("socket.create_connection(('localhost', place[1]))", "ok"),
            ("own.close(); socket.create_connection(place)", "ECONNREFUSED"),
            ("own = socket.socket(socket.AF_UNIX); own.bind('s'); own.listen()", "ok"),
            ("socket.socket(socket.AF_UNIX).connect('s')", "ok"),
        ]);
        stream
            .set_nonblocking(true)
            .and(datagram.set_nonblocking(true))
            .and(local.set_nonblocking(true))
            .unwrap();
        assert!(stream.accept().is_err() && datagram.recv(&mut [0]).is_err() && local.accept().is_err());
        assert!(activity.refusals.contains(&Refusal::Connect(format!("127.0.0.1:{tcp}"))));
        assert!(!activity.is_exclusive());
    }
}

#[test]
fn tests_signal_only_their_own_processes() {
    for landlock in LANDLOCK_VERSIONS {
        let mut bystander = Command::new("sleep");
        bystander.arg("600");
        let bystander = crate::Group::spawn(bystander, |_| Ok(())).unwrap();
        let id = bystander.id();
        setup(Role::Test, landlock).expect(&[
            (&format!("os.kill({id}, 9)"), "EPERM"),
            (&format!("os.killpg({id}, 9)"), "EPERM"),
            (&format!("import signal; signal.pidfd_send_signal(os.pidfd_open({id}), 9)"), "EPERM"),
            ("child = subprocess.Popen(['sleep', '9']); child.kill(); assert child.wait() == -9", "ok"),
            ("os.killpg(subprocess.Popen(['sleep', '9'], start_new_session=True).pid, 9)", "ok"),
            ("import multiprocessing; multiprocessing.Lock()", "ok"),
        ]);
        assert!(!bystander.exits_within(Duration::ZERO));
    }
}

#[test]
fn what_the_user_allows_works_and_is_noted() {
    let server = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = server.local_addr().unwrap().port();
    for statement in [&format!("socket.create_connection(('127.0.0.1', {port}))"), "os.remove(KEPT)"] {
        let mut setup = setup(Role::Test, i64::MAX);
        setup.policy.permissions.network.push(format!("localhost:{port}").parse().unwrap());
        setup.policy.permissions.write.push(setup.project.clone());
        assert!(setup.expect(&[(statement, "ok")]).used_shared);
    }
}

#[test]
fn calls_read_no_private_data_and_start_nothing() {
    let mut setup = setup(Role::Call, i64::MAX);
    for (name, text) in [(".gitignore", "local*"), (".env", "A=1"), (".key", "k"), ("local.txt", "l")] {
        std::fs::write(setup.project.join(name), text).unwrap();
    }
    setup.expect(&[
        ("open(KEPT).read()", "ok"),
        ("open(P + '/.key')", "EACCES"),
        ("os.symlink(P + '/local.txt', 'plain'); open('plain')", "EACCES"),
        ("assert open(P + '/.env').read() == ''", "ok"),
        ("os.execv('/bin/true', ['true'])", "EACCES"),
    ]);
    setup.policy.permissions.read.push(setup.project.join(".key"));
    setup.expect(&[("open(P + '/.key')", "ok"), ("open(P + '/local.txt')", "EACCES")]);
}

#[test]
fn the_reads_of_children_are_noted() {
    let mut setup = setup(Role::Test, i64::MAX);
    setup.policy.notes_lookups = true;
    let activity = setup.expect(&[(
        "subprocess.check_output(['cat', KEPT]); os.path.exists(P + '/flag'); os.listdir(P)",
        "ok",
    )]);
    assert!(activity.started_program && activity.read.contains(&setup.project.join("kept")));
    assert!(
        activity.looked_up.contains(&setup.project.join("flag")) && activity.listed.contains(&setup.project)
    );
}
