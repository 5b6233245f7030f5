uses: [numpy]

imports:
  sparse: from scipy import sparse

kinds:
  sparse_matrix:
    types: [spmatrix, sparray, csr_matrix, csr_array, sparse]
    names: "A|csgraph|graph"
    values:
      - sparse.csr_matrix(np.array([[2.0, 0.0], [1.0, 3.0]]))
      - sparse.coo_matrix(np.array([[0.0, 1.0], [1.0, 0.0]]))
      - sparse.csc_matrix(np.eye($size))
  objective:
    names: "fun|func|f|objective"
    values: ["lambda x: np.sum((x - 1) ** 2)", "lambda x: x**2 - 2", "lambda t, y: -y"]
  bounds:
    names: "bounds|bracket|interval|t_span|range"
    values: ["(0.0, 2.0)", "[(0.0, 2.0), (0.0, 2.0)]"]

views:
  spmatrix: [[$self.shape], [$self.toarray().ravel().tolist(), $self.nnz]]
  sparray: [[$self.shape], [$self.toarray().ravel().tolist(), $self.nnz]]
