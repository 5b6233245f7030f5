class OutsideGuard:
    """Fails a test before it changes anything outside its temporary folder."""

    # Needed because $reason.
    CHANGES = {
        "open", "os.chmod", "os.chown", "os.link", "os.mkdir", "os.remove",
        "os.removexattr", "os.rename", "os.rmdir", "os.setxattr", "os.symlink",
        "os.truncate", "os.utime", "shutil.rmtree", "sqlite3.connect",
    }  # fmt: skip
    REFUSED = (
        "os.exec", "os.fork", "os.kill", "os.posix_spawn", "os.system", "subprocess.",
        "socket.bind", "socket.connect", "socket.getaddrinfo", "socket.gethostby",
        "socket.getnameinfo", "socket.send", "socket.sethostname", "syslog.",
    )  # fmt: skip

    def __init__(self):
        self.allowed = ()
        sys.addaudithook(self.check)  # a hook cannot be removed, only switched off

    @contextlib.contextmanager
    def confine(self, folder, patch, importing=False):
        for name in ("HOME", "TMPDIR"):
            patch.setenv(name, str(folder))
        for name in [name for name in os.environ if name.startswith("XDG_")]:
            patch.delenv(name)
        patch.setattr("tempfile.tempdir", str(folder))
        patch.setattr("sys.dont_write_bytecode", True)
        patch.setattr("multiprocessing.util.spawnv_passfds", self.refuse)  # not audited
        patch.setattr(  # a log may be open already
            "logging.FileHandler.filter",
            lambda log, record: self.is_inside(log.baseFilename)
            and logging.Handler.filter(log, record),
        )
        self.allowed, self.refused = os.path.realpath(folder) + os.sep, []
        self.imported, self.importing = set(sys.modules), importing
        try:
            yield
        finally:
            self.allowed = ()
        assert not self.refused, "the code under test tried to reach outside"

    def is_inside(self, path):
        return (os.path.realpath(path) + os.sep).startswith(self.allowed)

    def check(self, event, args):
        if self.allowed and event in self.CHANGES:
            for path in self.changed_paths(event, args):
                if not self.is_inside(path):
                    self.refuse(event, path)
        elif self.allowed and event.startswith(self.REFUSED):
            if event != "os.kill" or args[1] != 0:
                self.refuse(event, *args[:2])

    def changed_paths(self, event, args):
        if event == "open":
            writes = args[2] & (os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC)
            if not writes or isinstance(args[0], int) or args[0] == os.devnull:
                return []
        if args[0] == ":memory:" or (event == "os.mkdir" and os.path.isdir(args[0])):
            return []
        paths = {"os.link": args[:2], "os.rename": args[:2], "os.symlink": args[1:2]}
        return [
            f"/dev/fd/{p}" if isinstance(p, int) else os.fsdecode(p).removeprefix("file:")
            for p in paths.get(event, args[:1])
        ]

    def refuse(self, *effect):
        frame = sys._getframe()
        while frame.f_back and frame.f_code.co_name != "<module>":
            if frame.f_globals.get("__name__", "").startswith("coverage."):
                return  # it saves its measurements
            frame = frame.f_back
        name = frame.f_globals.get("__name__", "")
        own = name.partition(".")[0] == "$package"
        installed = {"site-packages", "dist-packages"} & {*frame.f_code.co_filename.split(os.sep)}
        if installed and name in sys.modules and name not in self.imported and not own:
            return  # a library is setting itself up on its first import
        if self.importing:  # the module may be able to do without
            raise PermissionError(f"a test's import may not do this: {effect}")
        self.refused.append(effect)
        pytest.fail(f"a test may not do this: {effect}")  # not an Exception


outside_guard = OutsideGuard()
