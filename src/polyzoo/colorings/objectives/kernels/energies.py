# cython: infer_types=True
# polyzoo: also built for AVX2
"""Computes the energies of a batch of colorings incrementally, each from the previous one.

Method. Consecutive rows of an enumeration differ at few sites. The potential at every site is
maintained, and only the changed sites are processed.

Formula. With E = f q + q M q / 2 and the potentials p = f + M q, adding d to the charge at site i
adds d (p[i] + d M[i, i] / 2) to E, and d M[i] to p.

Cost. O(sites) for each site that differs from the previous row.
"""

from typing import Any

import cython
from cython import address, sizeof
from cython.cimports.libc.stdint import uint8_t, uint64_t
from cython.cimports.libc.string import memcmp


def compute_energies(rows: Any, charges: Any, field: Any, matrix: Any) -> Any:
    """Return the energy of each of `rows`, whose colors are 1-based bytes.

    `charges[site, color]` is the charge of `site` with that color, and must be 0 for color 0.
    """
    import numpy as np

    results = np.empty(len(rows))
    colors = cython.declare(cython.const[uint8_t][:, ::1], rows)
    charge = cython.declare(cython.double[:, ::1], charges)
    coupling = cython.declare(cython.double[:, ::1], matrix)
    potentials = cython.declare(cython.double[::1], field.copy())
    previous_row = cython.declare(uint8_t[::1], np.zeros(len(field), np.uint8))
    output = cython.declare(cython.double[::1], results)
    site_count: cython.Py_ssize_t = len(field)
    word_bytes: cython.Py_ssize_t = sizeof(uint64_t)
    energy: cython.double = 0
    with cython.nogil:
        potential = address(potentials[0])
        for index in range(colors.shape[0]):
            row = address(colors[index, 0])
            site: cython.Py_ssize_t = 0
            while site < site_count:
                # Most sites are unchanged, and are skipped one machine word at a time.
                if site + word_bytes <= site_count and not memcmp(
                    row + site, address(previous_row[site]), word_bytes
                ):
                    site += word_bytes
                    continue
                end = min(site + word_bytes, site_count)
                for changed_site in range(site, end):
                    if row[changed_site] != previous_row[changed_site]:
                        delta = (
                            charge[changed_site, row[changed_site]]
                            - charge[changed_site, previous_row[changed_site]]
                        )
                        coupling_row = address(coupling[changed_site, 0])
                        energy += delta * (
                            potential[changed_site] + delta * coupling_row[changed_site] / 2
                        )
                        _add_multiple(potential, coupling_row, delta, site_count)
                        previous_row[changed_site] = row[changed_site]
                site = end
            output[index] = energy
    return results


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _add_multiple(
    sums: cython.p_double, terms: cython.p_double, factor: cython.double, count: cython.Py_ssize_t
) -> cython.void:
    for i in range(count):
        sums[i] += factor * terms[i]
