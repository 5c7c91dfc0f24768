/* pml_doctor bids last, at priority 0, so it sees how the selection ends and never wins it. */
#include "bridge/components.h"
#include "events.h"

#include "ompi/mca/pml/pml.h"

#ifdef MCA_PML_BASE_VERSION_2_1_0
#define PML_INTERFACE MCA_PML_BASE_VERSION_2_1_0
#else
#define PML_INTERFACE MCA_PML_BASE_VERSION_2_0_0
#endif

static int pml_register(void)
{
    doctor_on_register("pml");
    return OMPI_SUCCESS;
}

/* The entry that Open MPI finds by itself may stand anywhere in the list, or be filtered out. So it only
 * registers the variables, and the hook appends the bidder below. */
static int pml_open(void)
{
    return OMPI_ERR_NOT_AVAILABLE;
}

DOCTOR_EXPORT mca_pml_base_component_t mca_pml_doctor_component = {
    .pmlm_version = {PML_INTERFACE, DOCTOR_COMPONENT_NAME, .mca_register_component_params = pml_register,
                     .mca_open_component = pml_open},
};

/* On entry, `priority` is the best bid so far. With none, even a bid of 0 would win; with one, the tie
 * goes to the earlier bidder. */
static mca_pml_base_module_t *bid(int *priority, bool progress_threads, bool mpi_threads)
{
    static mca_pml_base_module_t never_used;
    const bool some_pml_bid = *priority >= 0;
    (void) progress_threads, (void) mpi_threads;
    doctor_on_last_bid(some_pml_bid);
    *priority = 0;
    return some_pml_bid ? &never_used : NULL;
}

/* The losers are closed in order, so this comes after pml monitoring has put itself around the winner. */
static int close_after_selection(void)
{
    doctor_on_pml_selected();
    return OMPI_SUCCESS;
}

const mca_base_component_t *doctor_pml_bidder(void)
{
    static mca_pml_base_component_t bidder = {
        .pmlm_version = {PML_INTERFACE, DOCTOR_COMPONENT_NAME, .mca_close_component = close_after_selection},
        .pmlm_init = bid,
    };
    return &bidder.pmlm_version;
}
