/* Preloaded, prints the size of each key and value that a rank sends to other hosts, as PMIx packs them. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <pmix.h>
#include <stdio.h>

pmix_status_t PMIx_Put(pmix_scope_t scope, const char key[], pmix_value_t *value)
{
    void *pmix = dlopen("libpmix.so.2", RTLD_LAZY | RTLD_NOLOAD);
    __typeof__(PMIx_Data_pack) *pack = dlsym(pmix, "PMIx_Data_pack");
    __typeof__(PMIx_Put) *put = dlsym(pmix, "PMIx_Put");
    pmix_data_buffer_t buffer = {0};
    if ((PMIX_GLOBAL == scope || PMIX_REMOTE == scope) && PMIX_SUCCESS == pack(NULL, &buffer, &key, 1, PMIX_STRING) &&
        PMIX_SUCCESS == pack(NULL, &buffer, value, 1, PMIX_VALUE)) {
        printf("PUT %zu\n", buffer.bytes_used);
    }
    return put(scope, key, value);
}
