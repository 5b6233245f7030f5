/* Path names. The caller frees every `char *` result. */
#ifndef TN_BASE_PATH_H
#define TN_BASE_PATH_H

#include <stdbool.h>

char *tn_path_join(const char *folder, const char *name); /* an absolute name wins */
char *tn_path_parent(const char *path);                   /* "." or "/" at the top */
const char *tn_path_name(const char *path);               /* the last part; borrowed */
char *tn_path_stem(const char *path);                     /* the last part, less its extension */

/* Absolute, without "." and "..", by the text alone: links stay, as a virtual environment needs.
 * A leading "~/" is the home folder. */
char *tn_path_absolute(const char *path);
/* Absolute with links resolved, as far as the path exists. */
char *tn_path_real(const char *path);
/* Both take absolute paths. The second borrows from path, and gives it whole when outside. */
bool tn_path_inside(const char *path, const char *folder);
const char *tn_path_relative(const char *path, const char *folder);

char *tn_path_find_program(const char *name); /* on PATH; NULL when it is not there */
char *tn_path_home(void);
char *tn_path_user_config(void); /* $XDG_CONFIG_HOME/tenon */
char *tn_path_user_cache(void);  /* $XDG_CACHE_HOME/tenon */

#endif
