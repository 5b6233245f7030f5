AC_INIT([tenon], [0.1.0])

dnl Autoconf clears away core dumps with `rm -f core`, which here is a folder of sources.
rm() {
    for tenon_word do
        shift
        test "$tenon_word" = core || set -- "$@" "$tenon_word"
    done
    command rm "$@"
}

AC_CONFIG_SRCDIR([tui/main.c])
AC_CONFIG_AUX_DIR([build-aux])
AM_INIT_AUTOMAKE([1.15 foreign subdir-objects tar-pax -Wall -Wno-portability])
AM_SILENT_RULES([yes])
dnl For installers that unpack the archive without its files' times.
AM_MAINTAINER_MODE([enable])

AC_PROG_CC
AC_PROG_RANLIB
AM_PROG_AR

PKG_CHECK_MODULES([CORE], [libcjson yaml-0.1 sqlite3 libcurl >= 7.76])
PKG_CHECK_MODULES([CURSES], [ncursesw])
PKG_CHECK_MODULES([CMOCKA], [cmocka], [have_cmocka=yes], [have_cmocka=no])
AM_CONDITIONAL([HAVE_CMOCKA], [test "$have_cmocka" = yes])
AC_SEARCH_LIBS([log], [m])

dnl ncursesw's flags ask for an older POSIX than the rest of the program uses.
CURSES_CFLAGS=$(echo "$CURSES_CFLAGS" | sed 's/-D_XOPEN_SOURCE=[[0-9]]*//')

TENON_CFLAGS="-std=c11 -Wall -Wextra -Wshadow -Wformat=2 -Wno-format-nonliteral -Wvla -Wundef"
TENON_CFLAGS="$TENON_CFLAGS -Wstrict-prototypes -Wmissing-prototypes -Wpointer-arith"
TENON_CFLAGS="$TENON_CFLAGS -Wno-missing-field-initializers"
dnl Fused multiply-add would make inputs and verdicts depend on the compiler.
TENON_CFLAGS="$TENON_CFLAGS -ffp-contract=off"

AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [treat warnings as errors])])
AS_IF([test "$enable_werror" = yes], [TENON_CFLAGS="$TENON_CFLAGS -Werror"])

AC_ARG_ENABLE([sanitizers], [AS_HELP_STRING([--enable-sanitizers], [build with ASan and UBSan])])
AS_IF([test "$enable_sanitizers" = yes],
      [TENON_CFLAGS="$TENON_CFLAGS -fsanitize=address,undefined -fno-sanitize-recover=all"])
AC_SUBST([TENON_CFLAGS])

AC_CONFIG_FILES([Makefile])
AC_OUTPUT
