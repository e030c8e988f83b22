# cython: infer_types=True
# polyzoo: also built for AVX2
# polyzoo: also built for wide words
"""The transfer matrix kernel: counts the connected shapes in a domain without enumerating them.

Method. Each *step* decides one cell of the domain, as empty or filled. The decided cells affect the
rest only through a *boundary state* (state.pxd): which boundary cells are filled, which of those
are connected so far, and which borders have been touched. Partial shapes with equal states have the
same completions, so a state stores only their number by size, as a polynomial in x. With w the size
that the step's cell adds, a step maps the polynomials P to

    P'(t) = sum of P(s) over the states s that become t when the cell is empty
          + x^w times the sum of P(s) over those that become t when it is filled.

That linear map is the transfer matrix. It is never stored: `_apply_step` generates its nonzero
entries from the states, and is the place to start reading.

A component that leaves the boundary can never be connected again. If it is the only component and
has all REQUIRED_FLAGS, it is a complete shape and is counted. Otherwise the state is discarded.

Cost. Time is proportional to steps times states, and memory to states. A boundary of k slots has
about 3^k states on the square grid. Pruning (pruning_bound.pxd) discards those that cannot be
completed within the maximum size n, which leaves about 1.4^n.

Paper. I. Jensen, Enumerations of lattice animals and trees, J. Stat. Phys. 102 (2001).
"""

from collections import Counter
from typing import Any

import cython
from cython import address, cast, pointer, sizeof
from cython.cimports.libc.limits import SHRT_MAX
from cython.cimports.libc.stdint import int64_t, uint32_t, uint64_t
from cython.cimports.polyzoo.native.machine import WORD_BITS, prefetch, word_popcount, word_t
from cython.cimports.polyzoo.polyforms.engines.transfer_matrix.kernels.auxiliary import (
    MAX_AUXILIARIES,
    MAX_AUXILIARY_WORDS,
    AuxiliaryState,
)
from cython.cimports.polyzoo.polyforms.engines.transfer_matrix.kernels.batch import (
    SuccessorBatch,
    copy_words,
    has_equal_words,
)
from cython.cimports.polyzoo.polyforms.engines.transfer_matrix.kernels.boundary import (
    ABOVE_TOP,
    END,
    REQUIRED_FLAGS,
    TOUCHES_BOTTOM,
    Boundary,
)
from cython.cimports.polyzoo.polyforms.engines.transfer_matrix.kernels.normal_form import (
    CoverFinder,
    SlotCover,
)
from cython.cimports.polyzoo.polyforms.engines.transfer_matrix.kernels.partition import (
    PARTITION_CACHE_SIZE,
    Partition,
    compute_partition,
)
from cython.cimports.polyzoo.polyforms.engines.transfer_matrix.kernels.pruning_bound import (
    BATCH_SIZE,
    QUARTERS,
    compute_min_cells_to_complete,
    set_port_lanes,
    set_state_lanes,
)
from cython.cimports.polyzoo.polyforms.engines.transfer_matrix.kernels.short_vector import (
    SHORT_LANES,
    ShortVector,
    broadcast_short,
    load_shorts,
    max_shorts,
    min_shorts,
    test_short_bits,
)
from cython.cimports.polyzoo.polyforms.engines.transfer_matrix.kernels.state import (
    FLAG_BITS,
    LAST_NARROW_LABEL,
    NEW_LABEL,
    State,
    clear_slot,
    compute_state_digest,
    copy_with_slot_emptied,
    copy_with_slot_filled,
    fill_slot,
    get_filled_slots,
    get_label,
    get_slot_bit,
    hash_word,
    insert_empty_slot,
    is_filled,
    is_label_word_full,
    is_state_different,
    is_state_less,
    match_labels,
    reflect_state,
    remove_slot,
    select_state,
    update_digest,
)
from cython.cimports.polyzoo.polyforms.engines.transfer_matrix.kernels.store import (
    Move,
    Polynomial,
    StateStore,
    get_source_state,
    is_source_filled,
    make_source,
)

from polyzoo.execution.cancellation import raise_if_cancelled

SLOT_CAPACITY = WORD_BITS - FLAG_BITS

# A work unit loads and saves its states, so its budget never ends it before this many steps.
MIN_STEPS_PER_UNIT = cython.declare(cython.int, 8)
# Adding this many limbs takes as long as one state.
LIMBS_PER_STATE_COST = cython.declare(cython.int, 16)
# For fewer states, finding the covers costs more than it saves.
MIN_STATES_TO_NORMALIZE = cython.declare(cython.size_t, 32)
BATCHES_BETWEEN_CHECKS = cython.declare(cython.int, 1024)  # for Ctrl-C


class TransferMatrixKernel:
    """Applies the steps of a `Boundary` to the states in `store`, starting at `step`.

    `totals` counts the complete shapes. Its keys are the size, the bucket (that of the completing
    step, plus 1 for a shape that is ABOVE_TOP), and the key fields of the `auxiliaries`. Set
    `uses_normal_form` to apply normal_form.py. OverflowError means that a state does not fit the
    words of this build.
    """

    def __init__(
        self,
        boundary: Boundary,
        auxiliaries: list[Any],
        max_size: int,
        step: cython.int,
        memory_limit: int,
    ) -> None:
        self.boundary, self.max_size, self.step = boundary, max_size, step
        self.auxiliaries, self.auxiliary_count = auxiliaries, len(auxiliaries)
        if (
            self.auxiliary_count > MAX_AUXILIARIES
            or sum([auxiliary.word_count for auxiliary in auxiliaries]) > MAX_AUXILIARY_WORDS
        ):
            raise OverflowError
        for i in range(self.auxiliary_count):
            self.auxiliary_pointers[i] = cast(cython.p_void, auxiliaries[i])
            auxiliaries[i].first_word = self.auxiliary_words
            self.auxiliary_words += auxiliaries[i].word_count
        self.store = StateStore(
            sizeof(State), self.auxiliary_words * sizeof(uint64_t), memory_limit
        )
        self.totals = Counter()
        self.cover_finder = CoverFinder(boundary)
        self.uses_pruning = sum([boundary.steps[i].weight for i in range(boundary.step_count)]) > 0
        boundary.slot_count = 0  # it may have been used before
        for earlier_step in range(step):
            boundary.advance(earlier_step)

    def run(self, stop: cython.int, budget: int64_t, max_bytes: cython.size_t) -> None:
        """Advance to step `stop`, or until `budget` is spent or the states exceed `max_bytes`."""
        first_step: cython.int = self.step
        # The GIL is not reacquired between steps: another thread may hold it for milliseconds.
        with cython.nogil:
            while self.store.old.count and self.step < stop:
                self._apply_step()
                if self.spent_budget > budget and self.step - first_step >= MIN_STEPS_PER_UNIT:
                    break
                if self.store.count_old_bytes() > max_bytes:
                    break

    def run_sampling_step(self) -> list[tuple[tuple[int, ...], int, int]]:
        """Apply one step, and return (key, source, count) for the shapes that it completes."""
        self.completions = []
        with cython.nogil:
            self._apply_step()
        return self.completions

    def _apply_step(self) -> cython.int:
        """Decide the next cell: map the states in `store.old` to their successors.

        The states pass through five stages in batches. The stages avoid branches that depend on a
        single state, which the processor could not predict.

        1. `_make_successors` gives each state a successor with the cell empty and one with it
           filled. `_record_completed` adds those that are complete shapes to `totals`.
        2. `_canonicalize_successors` gives equivalent successors equal words.
        3. `_prune_successors` discards those that cannot be completed within `max_size`.
        4. `_update_auxiliary` computes their auxiliary words, if there are any.
        5. `_insert_successors` merges equal successors in `store.new`, and records a `Move` each.

        Finally `store.commit` adds the polynomials along the moves, and swaps old and new.
        """
        # What is common to all states: the slots that change, and the inputs of stage 3.
        self.boundary.advance(self.step)
        self.boundary.locate_ports(self.step)
        set_port_lanes(address(self.bound_input), self.boundary)
        self.merges_mirror_images = self.boundary.is_mirror_symmetric(self.step)
        self.store.prepare()
        state_count: cython.size_t = self.store.old.count
        self.cover_finder.count = 0
        if self.uses_normal_form and state_count >= MIN_STATES_TO_NORMALIZE:
            self.cover_finder.find_covers(self.step)
        states_per_batch: cython.size_t = BATCH_SIZE // 2  # each has two successors
        for index in range((state_count + states_per_batch - 1) // states_per_batch):
            first: cython.size_t = index * states_per_batch
            self._make_successors(first, min(first + states_per_batch, state_count))
            if self.completed.count:
                self._record_completed()
            self._canonicalize_successors()
            if self.uses_pruning:
                self._prune_successors()
            if self.auxiliary_count:
                self._update_auxiliary(address(self.batch), False)
            self._insert_successors()
            self.batch_count += 1
            if self.batch_count % BATCHES_BETWEEN_CHECKS == 0:
                with cython.gil:
                    raise_if_cancelled()
        self.work += state_count
        self.spent_budget += (
            state_count
            + self.store.old.coefficient_count * self.store.limbs // LIMBS_PER_STATE_COST
        )
        self.store.commit(self.boundary.steps[self.step].weight)
        self.step += 1
        return 0

    def _make_successors(self, first: cython.size_t, end: cython.size_t) -> cython.int:
        """Generate the successors of the old states `first` to `end - 1`.

        Each goes to `batch`, goes to `completed`, or is discarded. To avoid a branch, a successor
        is always written to `batch`, and `count` is incremented only if it continues.
        """
        states, batch = cast(pointer[State], self.store.old.states.start), address(self.batch)
        polynomials = cast(pointer[Polynomial], self.store.old.polynomials.start)
        step = self.boundary.steps[self.step]
        # Usually the new cell takes the slot of the cell that leaves, and no slot has to move.
        reused_slot: cython.int = self.boundary.reused_slot
        can_start_later: cython.bint = self.step < self.boundary.last_start_step
        count: cython.int = 0
        overflow: word_t = 0
        closed_components: word_t
        self.completed.count = 0
        for i in range(first, end):
            state: State = states[i]

            # Successor 1: the cell is empty. This closes any component whose last port it was.
            empty: State = state
            if reused_slot != END:
                closed_components = clear_slot(address(empty), reused_slot)
            else:
                closed_components = self._remove_leaving(address(empty))
                self._insert_entering(address(empty), False)
            batch.states[count], batch.sources[count] = empty, make_source(i, False)
            batch.min_sizes[count] = polynomials[i].low
            # A closed component ends the state. The empty shape continues only while it can still
            # start in layer 0.
            is_viable: cython.bint = (empty.labels != 0) | can_start_later
            continues: cython.bint = (closed_components == 0) & is_viable
            count += continues
            if (
                not empty.labels and word_popcount(closed_components) == 1
            ):  # it was the only component
                self._add_if_complete(empty, make_source(i, False))

            if not step.is_fillable:
                continue
            # Successor 2: the cell is filled, and merges the adjacent components. Every slot that
            # leaves is adjacent to it, so only the merged component can close.
            filled: State = State(
                state.occupancy | step.touch_flags, self._merge_adjacent_labels(state)
            )
            overflow |= match_labels(state.labels, NEW_LABEL)
            batch.sources[count] = make_source(i, True)
            batch.min_sizes[count] = polynomials[i].low + step.weight
            if reused_slot != END:
                overflow |= is_label_word_full(filled.labels)
                fill_slot(address(filled), reused_slot)
                batch.states[count] = filled
                count += 1
            else:
                self._remove_leaving(address(filled))
                overflow |= self._insert_entering(address(filled), True)
                batch.states[count] = filled
                continues = match_labels(filled.labels, NEW_LABEL) != 0
                count += continues
                if not filled.labels:
                    self._add_if_complete(filled, make_source(i, True))
        batch.count = count
        if overflow:
            with cython.gil:
                raise OverflowError
        return 0

    def _merge_adjacent_labels(self, state: State) -> word_t:
        """Return the labels with NEW_LABEL for every component adjacent to the step's cell."""
        adjacent_label_mask: word_t = 0  # a bit in each label that is to change
        k: cython.int = 0
        while (slot := self.boundary.touching[k]) != END:
            # An empty slot has no label, so its matches are masked out.
            adjacent_label_mask |= match_labels(state.labels, get_label(state, slot)) & -is_filled(
                state, slot
            )
            k += 1
        return state.labels | (
            adjacent_label_mask * NEW_LABEL
        )  # NEW_LABEL is all ones, so OR overwrites

    def _remove_leaving(self, state: pointer[State]) -> word_t:
        """Remove the slots without ports. Return a bit for each component that loses its last."""
        closed_components: word_t = 0
        k: cython.int = 0
        while (slot := self.boundary.leaving[k]) != END:
            closed_components |= remove_slot(state, slot)
            k += 1
        return closed_components

    def _insert_entering(self, state: pointer[State], fills: cython.bint) -> word_t:
        """Insert the slots of the step's cell. Return nonzero if the labels overflow."""
        overflow: word_t = 0
        k: cython.int = 0
        while (slot := self.boundary.entering[k]) != END:
            insert_empty_slot(state, slot)
            if fills:
                overflow |= is_label_word_full(state.labels)
                fill_slot(state, slot)
            k += 1
        return overflow

    def _add_if_complete(self, state: State, source: uint32_t) -> cython.void:
        """Add a state whose only component has left the boundary, if it has REQUIRED_FLAGS."""
        if (state.occupancy & REQUIRED_FLAGS) == REQUIRED_FLAGS:
            completed = address(self.completed)
            completed.states[completed.count], completed.sources[completed.count] = state, source
            completed.count += 1

    def _record_completed(self) -> cython.int:
        """Add the polynomials of the complete shapes to `totals`."""
        completed, step = address(self.completed), self.boundary.steps[self.step]
        if self.auxiliary_count:
            self._update_auxiliary(completed, True)
        for i in range(completed.count):
            source = completed.sources[i]
            is_above_top = (completed.states[i].occupancy & ABOVE_TOP) != 0
            key_fields = [step.bucket + 1 if is_above_top else step.bucket]
            words = [
                completed.auxiliary[i * self.auxiliary_words + k]
                for k in range(self.auxiliary_words)
            ]
            for auxiliary in self.auxiliaries:
                key_fields += auxiliary.get_key_fields(words)
            added_size: cython.int = is_source_filled(source) * step.weight
            for size, shape_count in self.store.get_coefficients(get_source_state(source)):
                if shape_count and size + added_size <= self.max_size:
                    self.totals[size + added_size, *key_fields] += shape_count
                    if self.completions is not None:
                        self.completions.append(
                            ((size + added_size, *key_fields), source, shape_count)
                        )
        return 0

    def _canonicalize_successors(self) -> cython.void:
        """Give equal words to successors with equal completions, as far as that is cheap."""
        if self.boundary.has_bottom_flag and self.step == self.boundary.last_start_step:
            self._filter_by_bottom_flag()
        for k in range(self.cover_finder.count):
            self._normalize_covered_slot(self.cover_finder.covers[k])
        if self.merges_mirror_images:
            self._merge_mirror_images()
        # Given a constant, the compiler unrolls the loop over the quarters of the occupancy.
        if FLAG_BITS + self.boundary.slot_count <= WORD_BITS // 2:
            self._renumber_labels(QUARTERS // 2)
        else:
            self._renumber_labels(QUARTERS)

    def _filter_by_bottom_flag(self) -> cython.void:
        """Discard the successors without TOUCHES_BOTTOM, once the lowest level is decided."""
        batch = address(self.batch)
        kept_count: cython.int = 0
        for i in range(batch.count):
            state: State = batch.states[i]
            if state.occupancy & TOUCHES_BOTTOM:
                state.occupancy ^= TOUCHES_BOTTOM
                batch.states[kept_count], batch.sources[kept_count] = state, batch.sources[i]
                batch.min_sizes[kept_count] = batch.min_sizes[i]
                kept_count += 1
        batch.count = kept_count

    def _normalize_covered_slot(self, cover: SlotCover) -> cython.void:
        """Fill or empty the covered slot wherever that is equivalent: see normal_form.py."""
        states, selected = self.batch.states, self.batch.selected
        covering: word_t = get_slot_bit(cover.first) | get_slot_bit(cover.second)
        involved: word_t = covering | get_slot_bit(cover.slot)
        required: word_t = covering if cover.fills else involved
        # The occupancy excludes most states, and is far cheaper to test than the labels.
        count: cython.int = 0
        for i in range(self.batch.count):
            selected[count] = i
            count += (states[i].occupancy & involved) == required
        for k in range(count):
            state: State = states[selected[k]]
            label = get_label(state, cover.first)
            applies: cython.bint = label == get_label(state, cover.second)
            if cover.fills:
                # Never fill a slot if that would overflow a narrow word.
                applies &= (state.labels >> LAST_NARROW_LABEL) == 0
                normal = copy_with_slot_filled(state, cover.slot, label)
            else:
                applies &= label == get_label(state, cover.slot)
                normal = copy_with_slot_emptied(state, cover.slot)
            states[selected[k]] = select_state(applies, normal, state)

    def _merge_mirror_images(self) -> cython.void:
        """Replace each state by the lesser of itself and its mirror image (same completions)."""
        for i in range(self.batch.count):
            state: State = self.batch.states[i]
            image: State = reflect_state(state, self.boundary.slot_count)
            state.labels = self._get_partition(state.labels).labels
            image.labels = self._get_partition(image.labels).labels
            take_image = is_state_less(image, state)
            self.batch.states[i].occupancy = image.occupancy if take_image else state.occupancy
            self.batch.states[i].labels = image.labels if take_image else state.labels

    def _renumber_labels(self, quarters: cython.int) -> cython.void:
        """Number the components by first slot, and store the inputs of the pruning bound."""
        batch, bound_input = address(self.batch), address(self.bound_input)
        for i in range(batch.count):
            partition = self._get_partition(batch.states[i].labels)
            batch.states[i].labels = partition.labels
            batch.components[i] = partition.components
            set_state_lanes(bound_input, i, batch.states[i].occupancy, partition, quarters)

    def _get_partition(self, labels: word_t) -> pointer[Partition]:
        """Return the partition for `labels`. Few distinct ones occur, so they are cached."""
        partition = self.partitions + hash_word(labels) % PARTITION_CACHE_SIZE
        if partition.raw_labels != labels:
            partition[0] = compute_partition(labels)
        return partition

    def _prune_successors(self) -> cython.void:
        """Discard the successors that cannot be completed within `max_size`."""
        batch, step = address(self.batch), self.boundary.steps[self.step]
        has_columns: cython.bint = self.step >= self.boundary.first_bounded_step
        max_cells: cython.int = SHRT_MAX // max(1, step.min_weight_ahead)  # to stay in 16 bits
        for vector in range((batch.count + SHORT_LANES - 1) // SHORT_LANES):
            first = vector * SHORT_LANES
            cells: ShortVector = compute_min_cells_to_complete(
                self.boundary, address(self.bound_input), first, has_columns
            )
            cells = min_shorts(max_shorts(broadcast_short(0), cells), broadcast_short(max_cells))
            size: ShortVector = cells * broadcast_short(step.min_weight_ahead)
            size -= broadcast_short(self.boundary.mirror_discount)
            # The bound does not apply to the empty shape, which has no component.
            is_nonempty: ShortVector = test_short_bits(load_shorts(batch.components + first)[0], -1)
            min_added_size: ShortVector = max_shorts(broadcast_short(0), size) & is_nonempty
            size_budget: ShortVector = (
                broadcast_short(self.max_size) - load_shorts(batch.min_sizes + first)[0]
            )
            load_shorts(batch.min_added_size + first)[0] = min_added_size
            load_shorts(batch.keep_masks + first)[0] = ~test_short_bits(
                max_shorts(min_added_size, size_budget) - size_budget, -1
            )

        kept_count: cython.int = 0
        for i in range(batch.count):
            batch.states[kept_count], batch.sources[kept_count] = batch.states[i], batch.sources[i]
            batch.min_added_size[kept_count] = batch.min_added_size[i]
            batch.components[kept_count] = batch.components[i]
            kept_count -= batch.keep_masks[i]  # which is -1 or 0
        batch.count = kept_count

    def _update_auxiliary(
        self, batch: pointer[SuccessorBatch], is_complete: cython.bint
    ) -> cython.void:
        """Compute the auxiliary words of `batch`, and discard the disallowed successors."""
        states = cast(pointer[State], self.store.old.states.start)
        old_auxiliary = cast(pointer[uint64_t], self.store.old.auxiliary.start)
        word_count = self.auxiliary_words
        polynomials = cast(pointer[Polynomial], self.store.old.polynomials.start)
        weight = self.boundary.steps[self.step].weight
        for i in range(batch.count):
            transition, old = self.transitions + i, get_source_state(batch.sources[i])
            transition.filled_slots = get_filled_slots(states[old])
            transition.labels = states[old].labels
            transition.filled_slots_after = get_filled_slots(batch.states[i])
            transition.labels_after = batch.states[i].labels
            transition.before = old_auxiliary + cast(cython.size_t, old) * word_count
            transition.after = batch.auxiliary + i * word_count
            transition.fills = is_source_filled(batch.sources[i])
            transition.components = batch.components[i]
            transition.size_budget = (
                self.max_size - polynomials[old].low - transition.fills * weight
            )
            transition.min_added_size = batch.min_added_size[i]
            transition.is_complete, transition.is_allowed = is_complete, True
        for k in range(self.auxiliary_count):
            cast(AuxiliaryState, self.auxiliary_pointers[k]).update_states(
                self.boundary, self.step, self.transitions, batch.count
            )
        kept_count: cython.int = 0
        for i in range(batch.count):
            if kept_count < i:
                batch.states[kept_count] = batch.states[i]
                batch.sources[kept_count] = batch.sources[i]
                copy_words(
                    batch.auxiliary + kept_count * word_count,
                    batch.auxiliary + i * word_count,
                    word_count,
                )
            batch.min_added_size[kept_count] = self.transitions[i].min_added_size
            kept_count += self.transitions[i].is_allowed
        batch.count = kept_count

    def _insert_successors(self) -> cython.void:
        """Insert the successors of the batch into `store.new`."""
        # Given a constant, the compiler unrolls or removes the loops over the auxiliary words.
        if self.auxiliary_words == 0:
            self._insert_with_words(0)
        elif self.auxiliary_words == 1:
            self._insert_with_words(1)
        elif self.auxiliary_words == 2:
            self._insert_with_words(2)
        else:
            self._insert_with_words(self.auxiliary_words)

    def _insert_with_words(self, word_count: cython.int) -> cython.void:
        self._hash_successors(word_count)
        self._merge_into_store(word_count)

    def _hash_successors(self, word_count: cython.int) -> cython.void:
        """Compute each successor's position in the hash table, and prefetch that entry."""
        batch = address(self.batch)
        index, mask = cast(pointer[uint32_t], self.store.index.start), self.store.index_mask
        for i in range(batch.count):
            digest: word_t = compute_state_digest(batch.states[i])
            for k in range(word_count):
                digest = update_digest(digest, batch.auxiliary[i * word_count + k])
            batch.hashes[i] = hash_word(digest) & mask
            prefetch(index + batch.hashes[i])

    def _merge_into_store(self, word_count: cython.int) -> cython.void:
        """Find or add the new state of each successor, and record its move for `store.commit`."""
        batch = address(self.batch)
        index, mask = cast(pointer[uint32_t], self.store.index.start), self.store.index_mask
        old_polynomials = cast(pointer[Polynomial], self.store.old.polynomials.start)
        new_polynomials = cast(pointer[Polynomial], self.store.new.polynomials.start)
        new_states = cast(pointer[State], self.store.new.states.start)
        new_auxiliary = cast(pointer[uint64_t], self.store.new.auxiliary.start)
        moves = cast(pointer[Move], self.store.moves.start) + self.store.move_count
        weight = self.boundary.steps[self.step].weight
        max_size: cython.int = self.max_size
        count: cython.size_t = self.store.new.count
        for i in range(batch.count):
            state = batch.states[i]
            source = batch.sources[i]
            auxiliary = batch.auxiliary + i * word_count
            old, added_size = (
                old_polynomials[get_source_state(source)],
                is_source_filled(source) * weight,
            )
            low: cython.int = old.low + added_size
            high: cython.int = min(old.high + added_size, max_size - batch.min_added_size[i])

            # Linear probing, up to a free position or the position of an equal state.
            position: uint32_t = batch.hashes[i]
            target: cython.size_t = count
            while index[position]:
                other: cython.size_t = index[position] - 1
                if not is_state_different(new_states[other], state) and (
                    not word_count
                    or has_equal_words(new_auxiliary + other * word_count, auxiliary, word_count)
                ):
                    target = other
                    break
                position = (position + 1) & mask

            if target < count:
                polynomial = new_polynomials + target
                polynomial.low = min(polynomial.low, low)
                polynomial.high = max(polynomial.high, high)
            else:
                new_states[target], new_polynomials[target] = state, Polynomial(0, low, high)
                if word_count:
                    copy_words(new_auxiliary + target * word_count, auxiliary, word_count)
                count += 1
                index[position] = count
            moves[i] = Move(source, target)
        self.store.new.count = count
        self.store.move_count += batch.count
