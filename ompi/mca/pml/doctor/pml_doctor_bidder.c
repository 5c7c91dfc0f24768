/* pml_doctor bids last, at priority 0, so it sees how the selection ends and never wins it. */
#include "events.h"
#include "pml_doctor.h"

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
