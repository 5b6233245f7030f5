class OutsideGuard:
    """Fails a test before it changes anything outside its own folder."""

    # Needed because $reason.
    CHANGES = (
        "open", "os.chmod", "os.chown", "os.link", "os.mkdir", "os.remove",
        "os.removexattr", "os.rename", "os.rmdir", "os.setxattr", "os.symlink",
        "os.truncate", "os.utime", "shutil.rmtree", "sqlite3.connect",
    )  # fmt: skip
    REFUSED = (
        "os.exec", "os.fork", "os.kill", "os.posix_spawn", "os.system",
        "subprocess.", "syslog.", "socket.bind", "socket.connect",
        "socket.getaddrinfo", "socket.gethostby", "socket.getnameinfo",
        "socket.send", "socket.sethostname",
    )  # fmt: skip

    def __init__(self):
        self.allowed = ()
        sys.addaudithook(self.check)  # it can only be switched off

    @contextlib.contextmanager
    def confine(self, folder, patch, importing=False):
        for name in ("HOME", "TMPDIR"):
            patch.setenv(name, str(folder))
        for name in [name for name in os.environ if name.startswith("XDG_")]:
            patch.delenv(name)
        patch.setattr("tempfile.tempdir", str(folder))
        patch.setattr("sys.dont_write_bytecode", True)

        def may_log(log, record):  # its file may be open already
            inside = self.is_inside(log.baseFilename)
            return inside and logging.Handler.filter(log, record)

        patch.setattr("logging.FileHandler.filter", may_log)
        # This one is not audited.
        patch.setattr("multiprocessing.util.spawnv_passfds", self.refuse)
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
            only_asks = event == "os.kill" and args[1] == 0
            if not only_asks:
                self.refuse(event, *args[:2])

    def changed_paths(self, event, args):
        first = args[0]
        if event == "open":
            flags = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC
            writes = args[2] & flags
            if not writes or isinstance(first, int) or first == os.devnull:
                return
        exists = event == "os.mkdir" and os.path.isdir(first)
        if exists or first == ":memory:":
            return
        paths = args[1:2] if event == "os.symlink" else [first]
        for path in args[:2] if event in ("os.link", "os.rename") else paths:
            if isinstance(path, int):
                yield f"/dev/fd/{path}"
            else:
                yield os.fsdecode(path).removeprefix("file:")

    def refuse(self, *effect):
        frame = sys._getframe()
        while frame.f_back and frame.f_code.co_name != "<module>":
            if frame.f_globals.get("__name__", "").startswith("coverage."):
                return  # it saves its measurements
            frame = frame.f_back
        name = frame.f_globals.get("__name__", "")
        own = name.partition(".")[0] == "$package"
        folders = set(frame.f_code.co_filename.split(os.sep))
        installed = folders & {"site-packages", "dist-packages"}
        loading = name in sys.modules and name not in self.imported
        if installed and loading and not own:
            return  # a library is setting itself up on its first import
        if self.importing:  # the module may be able to do without
            raise PermissionError(f"a test's import may not do this: {effect}")
        self.refused.append(effect)
        pytest.fail(f"a test may not do this: {effect}")  # not an Exception


outside_guard = OutsideGuard()
