# Decides whether a shape is canonical when some lanes tie with their reference lanes.
#
# The shape is compared with each image that the ties do not rule out: first by profiles, and if
# those are equal, by paths. An image that compares equal is the shape itself, so that symmetry is
# in its stabilizer. docs/reference/keys.md defines profiles and paths.
from libc.stdint cimport INT64_MAX, int64_t, uint64_t

from polyzoo.lattices.kernels.patch cimport Node
from polyzoo.native.machine cimport LANE_COUNT, Lanes, lanes_compare_greater, lanes_to_ints, lanes_permute
from polyzoo.polyforms.engines.search.kernels.level cimport Level
from polyzoo.polyforms.engines.search.kernels.sinks cimport ShapeInfo
from polyzoo.shapes.kernels.animal cimport IDENTITY, Animal

cdef enum:
    NOT_LISTED = -1
    MAX_RANK_AXES = 4  # of a lattice whose directions all fit the lanes
    # The low bits of a rank hold the index of a cell. A shape with more cells than that has
    # profiles too long for the lanes, and uses is_canonical_by_all_profiles.
    INDEX_BITS = 10


# A non-identity symmetry whose image may be greater than the shape. See reference_directions.py.
cdef struct CandidateSymmetry:
    int symmetry
    int ties       # the lanes that must tie for the image to be greater or equal
    Lanes sources  # the lanes that hold the image's profiles, last direction first
    # The *rank* of a cell's image is its sort key: dot(weights, offset) + site_ranks[site].
    int64_t weights[MAX_RANK_AXES]
    int64_t* site_ranks
    # The cached minimum rank over the constant prefix, and the generation that it is valid for.
    int64_t min_prefix_rank, generation


# The candidates that remain for one mask of tied lanes.
cdef struct CandidateList:
    int count  # or NOT_LISTED
    CandidateSymmetry** items


# The working memory of is_canonical_by_lanes.
cdef struct TieBreakState:
    Lanes identity_sources               # `CandidateSymmetry.sources` for the identity
    CandidateSymmetry** tied_candidates  # buffer: candidates with the shape's profiles
    Node** preimages                     # buffer for compare_paths
    int prefix_size                      # the leading cells that are currently constant
    int64_t generation                   # incremented whenever those may have changed


cdef inline void set_constant_prefix(TieBreakState* tie_state, int prefix_size) noexcept nogil:
    """Declare that the first `prefix_size` cells do not change until the next call."""
    tie_state.prefix_size = prefix_size
    tie_state.generation += 1


cdef inline bint is_canonical_by_lanes(
    Animal animal, CandidateList* candidates, Lanes profiles, TieBreakState* tie_state,
    ShapeInfo* shape_info,
) noexcept nogil:
    """Return whether no candidate's image is greater. If so, `shape_info` has the symmetries.

    Requires that `profiles` holds all directions, with no bits dropped.
    """
    cdef Lanes image, shape_profiles = lanes_permute(profiles, tie_state.identity_sources)
    cdef CandidateSymmetry** tied_candidates = tie_state.tied_candidates
    cdef CandidateSymmetry* candidate
    cdef bint has_greater_image = False
    cdef int64_t i, count = 0
    cdef int greater, less, comparison
    for i in range(candidates.count):
        candidate = candidates.items[i]
        image = lanes_permute(profiles, candidate.sources)
        # The first direction has the highest bit, so the first one that differs decides.
        greater = lanes_compare_greater(image, shape_profiles)
        less = lanes_compare_greater(shape_profiles, image)
        has_greater_image |= greater > less
        tied_candidates[count] = candidate  # branchless append, if no direction differs
        count += greater == less
    if has_greater_image:
        return False
    for i in range(count):
        comparison = compare_paths(animal, tied_candidates[i], tie_state)
        if comparison > 0:
            return False
        if comparison == 0:
            record_symmetry(animal, tied_candidates[i].symmetry, shape_info)
    return True


cdef inline bint is_canonical_by_all_profiles(
    Animal animal, CandidateList* candidates, Level* level, ShapeInfo* shape_info
) noexcept nogil:
    """A slower is_canonical_by_lanes, for any number of directions and any size."""
    cdef int i, symmetry, comparison
    unpack_profiles(animal, level)
    for i in range(candidates.count):
        symmetry = candidates.items[i].symmetry
        comparison = animal.compare_profiles(symmetry, IDENTITY)
        if comparison == 0:
            comparison = animal.trace_path(symmetry, animal.path)
        if comparison > 0:
            return False
        if comparison == 0:
            record_symmetry(animal, symmetry, shape_info)
    return True


cdef inline void record_symmetry(Animal animal, int symmetry, ShapeInfo* shape_info) noexcept nogil:
    shape_info.stabilizer_order += 1
    shape_info.has_reflection |= animal.native.mirrors[symmetry]


cdef inline void unpack_profiles(Animal animal, Level* level) noexcept nogil:
    """Store exact profiles in `animal`: from the lanes, and recomputed for other directions."""
    cdef int lane, opposite_lane, direction, max_height
    for lane in range(LANE_COUNT):
        direction, opposite_lane = animal.native.lanes[lane], lane ^ 1
        max_height = lanes_to_ints(&level.max_heights)[lane]
        animal.extents[direction] = max_height + lanes_to_ints(&level.max_heights)[opposite_lane]
        animal.depths[direction] = max_height * animal.size - lanes_to_ints(&level.height_sums)[lane]
    # The lanes hold the first directions and their opposites. Each call measures such a pair.
    for direction in range(LANE_COUNT // 2, animal.native.directions // 2):
        animal.compute_profile(direction)


cdef inline Node* find_image_root(
    Animal animal, CandidateSymmetry* candidate, TieBreakState* tie_state
) noexcept nogil:
    """Return the cell whose image under `candidate` has the minimum rank."""
    if candidate.generation != tie_state.generation:
        candidate.generation = tie_state.generation
        candidate.min_prefix_rank = compute_min_rank(animal, candidate, 0, tie_state.prefix_size)
    cdef int64_t min_rank = compute_min_rank(animal, candidate, tie_state.prefix_size, animal.size)
    return animal.cells[min(min_rank, candidate.min_prefix_rank) & ((1 << INDEX_BITS) - 1)]


cdef inline int64_t compute_min_rank(
    Animal animal, CandidateSymmetry* candidate, int64_t start, int64_t stop
) noexcept nogil:
    """Return the minimum rank of cells `start` to `stop`. Its low bits hold the cell's index."""
    cdef int64_t i, rank, min_rank = INT64_MAX
    cdef Node* cell
    cdef int axis
    for i in range(start, stop):
        cell = animal.cells[i]
        rank = candidate.site_ranks[cell.point.site] + i
        for axis in range(MAX_RANK_AXES):
            rank += candidate.weights[axis] * cell.point.offset[axis]
        min_rank = min(min_rank, rank)
    return min_rank


cdef inline int compare_paths(
    Animal animal, CandidateSymmetry* candidate, TieBreakState* tie_state
) noexcept nogil:
    """Return > 0 if the image has the lesser path, < 0 if the shape has, and 0 if they are equal.

    While the paths agree, the traversal of the image visits the same cells as that of the shape. So
    this follows the shape's traversal, and tests whether the image contains each cell too, that is,
    whether its *preimage* is filled. At the first difference, the one that contains the cell has
    the lesser path.

    `tie_state.preimages` receives each cell's preimage, at index `cell.filled` (its index plus 1).
    """
    # The offset of this symmetry in the lattice's arrays indexed by [symmetry][site].
    cdef int table_offset = candidate.symmetry * animal.native.sites
    cdef Node* cell = animal.cells[0]
    cdef Node** preimages = tie_state.preimages
    cdef Node* preimage = find_image_root(animal, candidate, tie_state)
    cdef Node* neighbor
    cdef Node* preimage_neighbor
    cdef int* neighbor_order  # [k]: the preimage's neighbor that maps to the cell's k-th
    cdef int64_t i, k
    cdef uint64_t shape_bits, image_bits  # the filled neighbors; the first is the highest bit
    cdef int image_site = animal.native.images[table_offset + preimage.point.site]
    if image_site != cell.point.site:  # a path starts with the site of its root
        return cell.point.site - image_site
    preimages[1] = preimage
    for i in range(animal.size):
        cell, preimage = animal.cells[i], preimages[i + 1]
        neighbor_order = (
            animal.native.neighbor_preimages + (table_offset + preimage.point.site) * animal.native.degree
        )
        shape_bits = image_bits = 0
        for k in range(cell.degree):
            neighbor = cell.neighbors[k]
            preimage_neighbor = preimage.neighbors[neighbor_order[k]]
            shape_bits = 2 * shape_bits + (neighbor.filled != 0)
            image_bits = 2 * image_bits + (preimage_neighbor.filled != 0)
            preimages[neighbor.filled] = preimage_neighbor  # index 0 (an empty cell) is never read
        if shape_bits != image_bits:
            return 1 if image_bits > shape_bits else -1
    return 0
