# What a library's names can do to the machine (docs/harmless-tests.md). Patterns are the shell's,
# with {a,b} for a choice. The first section that matches decides. A name in none is unknown, and
# its tests get the guard.

# Acts without an audit event, so the guard cannot stop it.
escapes:
  - ctypes.{pythonapi,memmove,memset}*
  - "{os,posix}.{mkfifo,mknod,chroot,setpriority,setuid,setgid,seteuid,setegid,unshare,setns,login_tty}"
  - "{_posixsubprocess,_posixshmem,dbm,_dbm,_gdbm,shelve,tkinter,_tkinter,turtle}{,.*}"
  - "{signal.pidfd_send_signal,time.clock_settime*,resource.prlimit,fcntl.ioctl}"
  - readline.{write,append}_history_file
  - multiprocessing.shared_memory.*
  - torch.{save,serialization.save,jit.save,from_file,onnx.export,export.save,package.*Exporter}
  - torch.{_C.PyTorchFileWriter,*Storage.from_file,serialization._save,distributed.run*}
  - scipy.io.mmwrite
  - torch.distributed.{init_process_group,*Store,rpc.init_rpc,checkpoint.*save*}
  - tensorflow.*gfile.{GFile,Open,copy,makedirs,mkdir,remove,rename,rmtree}
  - tensorflow.{io.write_file,io.write_graph,io.TFRecordWriter,saved_model.save,summary.create_file_writer}
  - "{h5py.File,tables.open_file,pandas.HDFStore,netCDF4.Dataset,cv2.imwrite*,cv2.VideoWriter}"
  - "{safetensors.*save_{file,model},soundfile.write,pyarrow.*write_*,pyarrow.*Writer,pyarrow.fs.*}"
  - "{psycopg2,psycopg,MySQLdb,pyodbc,oracledb,duckdb,apsw}.{connect,Connection}*"
  - "{pycurl,zmq,grpc,uvloop,pygit2,lmdb,plyvel,confluent_kafka,mpi4py}.*"

# Gives a way into compiled code. Doing so at import is harmless until something is called.
loads:
  - ctypes.{CDLL,PyDLL,cdll,pydll,LibraryLoader}{,.*}
  - "{numpy.ctypeslib.load_library,_ctypes.dlopen,cffi.*,_cffi_backend.*}"

# Runs its argument when the test, and so the guard, may be over.
defers:
  - "{atexit.register,weakref.finalize,signal.signal,threading.Timer,threading.Thread}"
  - "{_thread.start_new_thread,os.register_at_fork}"

# Methods that hand their argument to a pool, and those that wait for it.
pool_methods: [submit, apply_async, map_async, starmap_async]
waiting_methods: [join, result, shutdown, wait, as_completed]

# Reads or changes, as its mode says.
opens:
  - "{builtins,io,codecs,gzip,bz2,lzma,tarfile,tokenize}.open"

reads:
  - os.{getcwd*,listdir,scandir,walk,stat,lstat,access,readlink}
  - os.path.{exists,lexists,isfile,isdir,islink,ismount,getsize,get?time,expanduser,samefile}
  - os.path.{abspath,realpath,relpath,expandvars}
  - "{glob.glob,glob.iglob,filecmp.*,shutil.which,shutil.disk_usage,tempfile.gettempdir}"
  - "{importlib.resources.*,importlib.metadata.*,pkgutil.get_data,ctypes.util.find_library}"

changes:
  - os.{remove*,unlink,rmdir,rename*,replace,mkdir,makedirs,*chmod,*chown,link,symlink,*truncate,utime}
  - os.{open,*etxattr,system,popen,exec*,spawn*,posix_spawn*,kill*}
  - shutil.{copy,copy2,copyfile,copymode,copystat,copytree,move,rmtree,chown,*_archive}
  - "{subprocess,socket,tempfile,sqlite3,smtplib,ftplib,webbrowser,syslog,pty,http.client}.*"
  - "{urllib.request,logging.handlers,logging.config}.*"
  - "{multiprocessing.{connection,managers,Manager},xml.sax.{parse,make_parser}}{,.*}"
  - pathlib.*Path.{replace,rename}
  - "{logging.FileHandler,io.FileIO,argparse.FileType}"
  - asyncio.{*subprocess*,open_*connection,start_*server}

# Builtins that are not named above or here are pure.
unknown:
  - builtins.{eval,exec,compile,__import__,breakpoint,help}
  - "*.{os,_os,shutil,subprocess}.*"
  - "{pickle.load*,marshal.load*,pickle.Unpickler,logging.basicConfig,sys.modules*,typing.get_type_hints}"

pure:
  - "{builtins,__future__,abc,argparse,array,ast,asyncio,base64,binascii,bisect,calendar,cmath}{,.*}"
  - "{codecs,collections,colorsys,concurrent,configparser,contextlib,contextvars,copy,copyreg,csv}{,.*}"
  - "{ctypes,dataclasses,datetime,decimal,difflib,dis,email,enum,errno,fnmatch,fractions,functools}{,.*}"
  - "{gc,getopt,gettext,graphlib,hashlib,heapq,hmac,html,inspect,io,ipaddress,itertools,json,keyword}{,.*}"
  - "{locale,logging,marshal,math,multiprocessing,numbers,operator,optparse,pathlib,pickle,platform}{,.*}"
  - "{pprint,queue,quopri,random,re,reprlib,secrets,shlex,signal,stat,statistics,string,struct,sys}{,.*}"
  - "{textwrap,threading,time,token,tokenize,tomllib,traceback,types,typing,unicodedata,unittest}{,.*}"
  - "{uuid,warnings,weakref,zlib,zoneinfo,atexit,xml,urllib.parse,http.HTTPStatus,os.path,ntpath}{,.*}"
  - "{gzip,bz2,lzma}.{compress,decompress}"
  - os.{environ*,getenv,fspath,fsencode,fsdecode,PathLike,urandom,getpid,cpu_count,strerror,fork}
  - "{os,shutil}.get_terminal_size"
  - namedtuple_*
  - tensorflow.python.util.tf_export{,.*}
  - thread.{lock,RLock,_local,allocate_lock,get_ident}
  - torch.{nn.,autograd._,utils.checkpoint,distributed.{is_,get_,group,ReduceOp,ProcessGroup}}*
  - "{typing_extensions,pytest,_pytest,attr,attrs,pydantic,regex,six,packaging,dateutil,pytz}{,.*}"
  - "{sortedcontainers,more_itertools,toolz,cytoolz,cachetools,frozendict,bidict,idna,wcwidth}{,.*}"
  # What code that also runs on Python 2 falls back on.
  - "{urllib.{quote,unquote,quote_plus,unquote_plus,urlencode},urlparse,StringIO,cStringIO}{,.*}"

# These libraries compute. Their names are pure, but for those with one of the `file_words`.
computing: [numpy, scipy, torch, jax, jaxlib, tensorflow, keras, sympy, mpmath, sklearn, pandas, einops]
file_words: >-
  save savez savetxt savemat savefig dump tofile write writer mmwrite export download fetch hub
  load loadtxt loadmat genfromtxt fromfile read mmread memmap datasets gfile file distributed
  checkpoint callbacks tensorboard profiler extension f2py distutils datasource preview

# A compiled function of any other library escapes if its name has one of these words.
changing_words: [save, write, imwrite, export, remove, delete, unlink, rename, mkdir, connect]

# For a method of an object whose class is not known. Common words count only in a module that
# imports the library above them. "*" is a method whose name is computed.
methods:
  any:
    escapes: [
      to_hdf, write_parquet, write_ipc, sink_parquet, sink_csv, load_extension, export_chrome_trace,
      _save_for_lite_interpreter]
    reads: [is_file, is_dir, is_symlink, iterdir, rglob, read_text, read_bytes, lstat, expanduser]
    changes: [
      unlink, rmdir, mkdir, touch, chmod, lchmod, write_text, write_bytes, symlink_to, hardlink_to,
      link_to, copy_into, move_into, rmtree, extractall, open, tofile, savefig, to_csv, to_pickle,
      to_parquet, to_excel, to_feather, to_sql, to_netcdf, create_connection, create_server,
      create_datagram_endpoint, create_unix_connection, create_unix_server, subprocess_exec,
      subprocess_shell, getaddrinfo, send_signal, sendto, sendall, sock_connect, sock_sendto]
  pathlib:
    reads: [exists, glob, stat, home, cwd, resolve, absolute, samefile]
    changes: [rename, replace, move, "*"]
  configparser: {reads: [read]}
  numpy: {changes: [dump]}
  xml: {changes: [write]}
  pandas: {changes: [to_json, to_html, to_xml, to_latex, to_markdown, to_stata, to_orc]}
  lxml: {escapes: [write, write_c14n]}
  xgboost: {escapes: [save_model, save_binary]}
  lightgbm: {escapes: [save_model, save_binary]}
  polars: {escapes: [write_csv, write_json, write_ndjson]}
  torch.jit: {escapes: [save]}
  keras: {escapes: [save, save_weights, export]}
  tensorflow: {escapes: [save, save_weights, export]}

# A compiled module of the project's own escapes if it links to one of these.
symbols: [
  unlink, unlinkat, remove, rmdir, rename, renameat, mkdir, chmod, chown, truncate, creat, fopen, fopen64,
  open, open64, openat, system, popen, execv, execve, execvp, execl, posix_spawn, posix_spawnp, kill, connect, bind]
