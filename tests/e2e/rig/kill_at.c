// Preloaded into cudaup: sends it KILL_SIGNAL just before its KILL_AT-th change to the filesystem.
// Without KILL_AT it prints how many there were.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>

int getpid(void);

static long changes;

static void count_change(void) {
  const char* at = getenv("KILL_AT");
  const char* signal_number = getenv("KILL_SIGNAL");
  if (__atomic_add_fetch(&changes, 1, __ATOMIC_SEQ_CST) == (at ? atol(at) : 0) && signal_number) {
    kill(getpid(), atoi(signal_number));
  }
}

__attribute__((destructor)) static void report(void) {
  fprintf(stderr, "changes: %ld\n", changes);
}

// Every argument of these fits a register, so one signature serves all.
#define WATCH(name)                                                   \
  long watched_##name(long a, long b, long c, long d) __asm__(#name); \
  long watched_##name(long a, long b, long c, long d) {               \
    count_change();                                                   \
    long (*real)(long, long, long, long) = dlsym(RTLD_NEXT, #name);   \
    return real(a, b, c, d);                                          \
  }

WATCH(mkdir)
WATCH(rmdir)
WATCH(rename)
WATCH(link)
WATCH(symlink)
WATCH(unlink)
WATCH(unlinkat)
WATCH(remove)
WATCH(pwrite)
WATCH(fsync)
WATCH(syncfs)
