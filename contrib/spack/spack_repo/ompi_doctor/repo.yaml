repo:
  namespace: ompi_doctor
  api: v2.0
