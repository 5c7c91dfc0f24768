/* mtl_doctor is queried with the other mtls and always declines: that selection would accept any bid. */
#include "bridge/components.h"

#include "ompi/mca/mtl/mtl.h"

static int decline(mca_base_module_t **module, int *priority)
{
    *module = NULL;
    *priority = 0;
    return OMPI_ERR_NOT_AVAILABLE;
}

const mca_base_component_t *doctor_mtl_bidder(void)
{
    static mca_mtl_base_component_t bidder = {
        .mtl_version = {MCA_MTL_BASE_VERSION_2_0_0, DOCTOR_COMPONENT_NAME, .mca_query_component = decline},
    };
    return &bidder.mtl_version;
}
