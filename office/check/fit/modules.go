package fit

import "strings"

// standardModules are the top-level modules of Python 3's standard library, past and present.
const standardModules = " " +
	"__future__ __main__ _thread abc aifc annotationlib antigravity argparse array ast asynchat asyncio asyncore " +
	"atexit audioop base64 bdb binascii bisect builtins bz2 cProfile calendar cgi cgitb chunk cmath cmd code codecs " +
	"codeop collections colorsys compileall compression concurrent configparser contextlib contextvars copy copyreg " +
	"crypt csv ctypes curses dataclasses datetime dbm decimal difflib dis distutils doctest email encodings " +
	"ensurepip enum errno faulthandler fcntl filecmp fileinput fnmatch fractions ftplib functools gc genericpath " +
	"getopt getpass gettext glob graphlib grp gzip hashlib heapq hmac html http idlelib imaplib imghdr imp " +
	"importlib inspect io ipaddress itertools json keyword lib2to3 linecache locale logging lzma mailbox mailcap " +
	"marshal math mimetypes mmap modulefinder msilib msvcrt multiprocessing netrc nis nntplib nt ntpath nturl2path " +
	"numbers opcode operator optparse os ossaudiodev pathlib pdb pickle pickletools pipes pkgutil platform plistlib " +
	"poplib posix posixpath pprint profile pstats pty pwd py_compile pyclbr pydoc pydoc_data pyexpat queue quopri " +
	"random re readline reprlib resource rlcompleter runpy sched secrets select selectors shelve shlex shutil " +
	"signal site smtpd smtplib sndhdr socket socketserver spwd sqlite3 sre_compile sre_constants sre_parse ssl stat " +
	"statistics string stringprep struct subprocess sunau symtable sys sysconfig syslog tabnanny tarfile telnetlib " +
	"tempfile termios textwrap this threading time timeit tkinter token tokenize tomllib trace traceback " +
	"tracemalloc tty turtle turtledemo types typing unicodedata unittest urllib uu uuid venv warnings wave weakref " +
	"webbrowser winreg winsound wsgiref xdrlib xml xmlrpc zipapp zipfile zipimport zlib zoneinfo "

// wellKnownModules are libraries that projects use without declaring them, or name a folder or test after.
const wellKnownModules = " " +
	"PIL aiohttp airflow alembic anthropic attr azure bcrypt boto3 bs4 celery click cryptography cv2 dash dateutil " +
	"dbt discord django docker dotenv fastapi flask git google gradio grpc httpx jinja2 jwt kafka kubernetes " +
	"langchain lxml markdown matplotlib mlflow mysql numpy openai openpyxl pandas playwright plotly prefect " +
	"psycopg2 pydantic pygame pygments pymongo pytest redis requests rich schedule scipy scrapy seaborn selenium serial " +
	"sklearn slugify sqlalchemy streamlit stripe supabase tabulate telegram tensorflow toml torch tqdm typer " +
	"uvicorn werkzeug yaml "

// homelyModules are names that projects give to modules of their own, and libraries do not.
const homelyModules = " " +
	"api app auth backend cli common config constants core database db errors exceptions helper helpers lib logic " +
	"main model models routes schemas server service services settings src storage store util utils views "

func isStandard(name string) bool  { return strings.Contains(standardModules, " "+name+" ") }
func isWellKnown(name string) bool { return strings.Contains(wellKnownModules, " "+name+" ") }
func isHomely(name string) bool    { return strings.Contains(homelyModules, " "+name+" ") }
