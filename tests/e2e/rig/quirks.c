// Makes this machine answer as others do. QUIRK names one: nfs, no-flock, no-symlinks or many-cores.
// THREADS limits how many threads may run at once.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>

#define REAL(name) ((__typeof__(&name))dlsym(RTLD_NEXT, #name))

static int has(const char* quirk) {
  const char* wanted = getenv("QUIRK");
  return wanted && strcmp(wanted, quirk) == 0;
}

static int unsupported(void) {
  errno = ENOSYS;
  return -1;
}

// NFS turns flock into a lock on all bytes, for which the file must be open in the matching mode.
int flock(int file, int operation) {
  struct flock whole = {.l_type = operation & LOCK_EX ? F_WRLCK : F_RDLCK};
  return has("nfs") ? fcntl(file, F_OFD_SETLK, &whole) : has("no-flock") ? unsupported() : REAL(flock)(file, operation);
}

int symlink(const char* target, const char* link) {
  return has("no-symlinks") ? unsupported()
                            : ((int (*)(const char*, const char*))dlsym(RTLD_NEXT, "symlink"))(target, link);
}

int sched_getaffinity(pid_t process, size_t size, cpu_set_t* set) {
  const int result = REAL(sched_getaffinity)(process, size, set);
  for (int core = 0; has("many-cores") && core < 128; ++core) {
    CPU_SET_S(core, size, set);
  }
  return result;
}

static int threads;

int pthread_create(pthread_t* thread, const pthread_attr_t* attributes, void* (*work)(void*), void* argument) {
  const char* most = getenv("THREADS");
  if (__atomic_add_fetch(&threads, 1, __ATOMIC_SEQ_CST) > (most ? atoi(most) : 100000)) {
    __atomic_sub_fetch(&threads, 1, __ATOMIC_SEQ_CST);
    return EAGAIN;
  }
  return REAL(pthread_create)(thread, attributes, work, argument);
}

int pthread_join(pthread_t thread, void** result) {
  const int status = REAL(pthread_join)(thread, result);
  __atomic_sub_fetch(&threads, 1, __ATOMIC_SEQ_CST);
  return status;
}
