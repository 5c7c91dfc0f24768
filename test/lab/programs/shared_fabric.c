/* Stands in for common/ofi of Open MPI 5.0.10 where the fabric is open already, so that fi_fabric is not called. */
int opal_common_ofi_fi_fabric(void **attributes, void **fabric)
{
    *fabric = attributes[0];
    return 0;
}
