/* Finds a small circuit for a function of six bits to four. tools/des_circuits.py builds and runs it.
 *
 *     sbox_search SEED MOVES TABLE TABLE TABLE TABLE
 *
 * A table is an output's 64 values, in hexadecimal, and must be 0 where all inputs are.
 *
 * A gate is outer(inner(a, b), c), which is one instruction with AVX-512 and on NVIDIA's cards, and two on
 * other hardware. An output is outer(a, c), so that the XOR that DES puts after it fits in the same instruction.
 *
 * The search is an annealed walk over correct circuits. A move takes a gate, works out for which inputs its value
 * matters, and replaces it by one or two others that are right for those. Gates that lose their last use drop out.
 */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { INPUTS = 6, OUTPUTS = 4, MOST = 256 };
enum { HOT = 280, COLD = 80 }; /* of 10,000 moves that add a gate, how many are taken at first and at last */
/* An operation's bits are its results for (1, 1), (1, 0) and (0, 1). */
enum { AND = 1, AND_NOT = 2, FIRST = 3, NOT_AND = 4, XOR = 6, OR = 7, BINARY = 5 };
static const int OPERATIONS[] = {AND, AND_NOT, NOT_AND, XOR, OR, FIRST};
typedef uint64_t Table;
typedef struct { int a, b, c, inner, outer; Table value; } Gate;
/* The inputs, then gates that use only earlier ones, then the outputs. */
typedef struct { int size; Gate gate[MOST]; } Circuit;

static uint64_t state;
static unsigned below(unsigned limit) {
    state = state * 6364136223846793005u + 1442695040888963407u;
    return (state >> 32) * limit >> 32;
}

static Table apply(Table operation, Table x, Table y) {
    return (x & y & -(operation & 1)) | (x & ~y & -(operation >> 1 & 1)) | (~x & y & -(operation >> 2));
}

static Table evaluate(const Gate *all, Gate g) {
    return apply(g.outer, apply(g.inner, all[g.a].value, all[g.b].value), all[g.c].value);
}

static int add(Circuit *circuit, Gate g) {
    g.value = evaluate(circuit->gate, g);
    circuit->gate[circuit->size] = g;
    return circuit->size++;
}

/* The first circuit: table = without ^ (input & change), for one input after another. */
static int expand(Circuit *circuit, Table table, int input) {
    for (int i = 0; i < circuit->size; i++)
        if (circuit->gate[i].value == table) return i;
    if (!table) return add(circuit, (Gate){0, 0, 0, FIRST, XOR, 0});
    Table set = circuit->gate[input].value, low = table & ~set, without = low | low << (1 << input);
    Table high = (table ^ without) & set, change = high | high >> (1 << input);
    int rest = expand(circuit, without, input + 1);
    int part = expand(circuit, change & 1 ? ~change : change, input + 1);
    return add(circuit, (Gate){input, part, rest, change & 1 ? AND_NOT : AND, XOR, 0});
}

static int keep(const Circuit *from, Circuit *to, int *places, int i) {
    if (places[i] < 0) {
        Gate g = from->gate[i];
        g.a = keep(from, to, places, g.a), g.b = keep(from, to, places, g.b), g.c = keep(from, to, places, g.c);
        places[i] = add(to, g);
    }
    return places[i];
}

/* Copies what the outputs need, in order. They stand before `end`. */
static void tidy(const Circuit *from, int end, Circuit *to) {
    int places[MOST];
    for (int i = 0; i < from->size; i++) places[i] = i < INPUTS ? i : -1;
    for (to->size = 0; to->size < INPUTS; to->size++) to->gate[to->size] = from->gate[to->size];
    for (int i = end - OUTPUTS; i < end; i++) {
        keep(from, to, places, from->gate[i].a);
        keep(from, to, places, from->gate[i].c);
    }
    for (int i = end - OUTPUTS; i < end; i++) keep(from, to, places, i);
}

/* Gives the inputs for which gate `chosen` matters, and lists the signals that don't depend on it. */
static Table care_of(const Circuit *circuit, int chosen, int *usable, int *count) {
    Gate flipped[MOST];
    char depends[MOST];
    Table care = 0;
    for (int i = 0; i < circuit->size; i++) {
        Gate g = flipped[i] = circuit->gate[i];
        depends[i] = i == chosen || (i > chosen && depends[g.a] | depends[g.b] | depends[g.c]);
        if (depends[i]) flipped[i].value = i == chosen ? ~g.value : evaluate(flipped, g);
        if (i >= circuit->size - OUTPUTS) care |= flipped[i].value ^ g.value;
        else if (!depends[i]) usable[(*count)++] = i;
    }
    return care;
}

typedef struct { const Gate *all; Table wanted, care; unsigned seen; Gate choice; } Draw;

static void offer(Draw *draw, int a, int b, int c) {
    for (int i = a == b ? BINARY : 0; i < BINARY + (a == b); i++) {
        Table x = apply(OPERATIONS[i], draw->all[a].value, draw->all[b].value), y = draw->all[c].value;
#pragma GCC unroll 5
        for (int j = 0; j < BINARY; j++)
            if (!((apply(OPERATIONS[j], x, y) ^ draw->wanted) & draw->care) && !below(++draw->seen))
                draw->choice = (Gate){a, b, c, OPERATIONS[i], OPERATIONS[j], 0};
    }
}

/* Whether any function of these three wires would do. */
static int suffice(const Draw *draw, int a, int b, int c) {
    int clash = 0;
#pragma GCC unroll 8
    for (Table row = 0; row < 8; row++) {
        Table inputs = draw->care & (draw->all[a].value ^ -(row & 1)) & (draw->all[b].value ^ -(row >> 1 & 1)) &
                       (draw->all[c].value ^ -(row >> 2));
        clash |= ((inputs & draw->wanted) != 0) & ((inputs & ~draw->wanted) != 0);
    }
    return !clash;
}

static Table turn(Table x, int by) { return x << by | x >> (64 - by); }

/* Picks at random among the gates over `usable` that give `wanted` wherever it matters. False if there is none. */
static int redraw(const Circuit *circuit, Table wanted, Table care, int output, const int *usable, int count, Gate *g) {
    Draw draw = {circuit->gate, wanted, care, 0, *g};
    /* A sieve: up to 64 pairs of inputs that the gate tells apart. One of its wires must, too. */
    Table blind[MOST] = {0}, values[MOST], taken = 0;
    for (int i = 0; i < count; i++) values[i] = circuit->gate[usable[i]].value;
    for (int tries = 0; tries < 20; tries++) {
        int by = 1 + below(63);
        Table pairs = care & turn(care, by) & (draw.wanted ^ turn(draw.wanted, by)) & ~taken;
        taken |= pairs;
        for (int i = 0; i < count; i++) blind[i] |= pairs & ~(values[i] ^ turn(values[i], by));
    }
    for (int i = 0; i < count; i++)
        for (int j = 0; j <= i; j++) {
            int a = usable[i], b = usable[j];
            Table both = blind[i] & blind[j];
            if (!both) offer(&draw, a, a, b);
            for (int k = 0; k < j && j < i && !output; k++)
                if (!(both & blind[k]) && suffice(&draw, a, b, usable[k]))
                    offer(&draw, a, b, usable[k]), offer(&draw, a, usable[k], b), offer(&draw, b, usable[k], a);
        }
    *g = draw.choice;
    return draw.seen;
}

/* Looks for a random gate that a new gate on one of its wires would make right, and adds that new one. */
static void redraw_two(Circuit *circuit, int chosen, Table care, int output, const int *usable, int count) {
    int fresh = circuit->size;
    Table wanted = circuit->gate[chosen].value;
    for (int tries = 0; tries < 300; tries++) {
        Gate g = {0};
        g.a = usable[below(count)], g.b = usable[below(count)], g.c = usable[below(count)];
        g.inner = OPERATIONS[below(BINARY)], g.outer = OPERATIONS[below(BINARY)];
        if (output) g.a = g.b = fresh, g.inner = FIRST;
        else *(below(2) ? &g.a : &g.c) = fresh;
        Table wrong[2];
        for (int value = 0; value < 2; value++) {
            circuit->gate[fresh].value = -(Table)value;
            wrong[value] = (evaluate(circuit->gate, g) ^ wanted) & care;
        }
        /* Past XORs, the new gate must be right everywhere, which seldom works out. */
        if (wrong[0] & wrong[1] || ((wrong[0] | wrong[1]) == care && below(4))) continue;
        if (redraw(circuit, wrong[0], wrong[0] | wrong[1], 0, usable, count, circuit->gate + fresh))
            circuit->size++, circuit->gate[chosen] = g;
        return;
    }
}

/* Lets an old signal stand for gate `chosen`, if one can. */
static int merge(Circuit *circuit, int chosen, Table care, const int *usable, int count) {
    for (int i = 0; i < count; i++)
        if (!((circuit->gate[usable[i]].value ^ circuit->gate[chosen].value) & care)) {
            for (Gate *g = circuit->gate + chosen; g < circuit->gate + circuit->size; g++) {
                if (g->a == chosen) g->a = usable[i];
                if (g->b == chosen) g->b = usable[i];
                if (g->c == chosen) g->c = usable[i];
            }
            return 1;
        }
    return 0;
}

/* Writes a neighbour of `circuit` to `next`. */
static void move(const Circuit *circuit, Circuit *next) {
    static Circuit trial;
    int end = trial.size = circuit->size, chosen = INPUTS + below(end - INPUTS), usable[MOST], count = 0;
    int output = chosen >= end - OUTPUTS;
    memcpy(trial.gate, circuit->gate, end * sizeof(Gate));
    Table care = care_of(circuit, chosen, usable, &count);
    if (output || !merge(&trial, chosen, care, usable, count)) {
        if (below(2)) redraw_two(&trial, chosen, care, output, usable, count);
        else redraw(&trial, trial.gate[chosen].value, care, output, usable, count, trial.gate + chosen);
    }
    tidy(&trial, end, next);
}

int main(int argc, char **argv) {
    if (argc != 3 + OUTPUTS) return 2;
    state = strtoull(argv[1], 0, 10);
    static Circuit circuits[2], best;
    Circuit *now = circuits, *next = circuits + 1;
    for (now->size = 0; now->size < INPUTS; now->size++)
        for (int x = 0; x < 64; x++) now->gate[now->size].value |= (Table)(x >> now->size & 1) << x;
    int roots[OUTPUTS];
    for (int i = 0; i < OUTPUTS; i++) roots[i] = expand(now, strtoull(argv[3 + i], 0, 16), 0);
    for (int i = 0; i < OUTPUTS; i++) add(now, (Gate){roots[i], roots[i], roots[i], FIRST, AND, 0});
    best = *now;
    for (long moves = atol(argv[2]), left = moves; left; left--) {
        unsigned heat = COLD + (HOT - COLD) * left / moves;
        move(now, next);
        if (next->size <= now->size || below(10000) < heat) {
            Circuit *last = now;
            now = next, next = last;
        }
        if (now->size < best.size) best = *now;
    }
    for (Gate *g = best.gate + INPUTS; g < best.gate + best.size; g++)
        printf("%d %d %d %d %d\n", g->a, g->inner, g->b, g->outer, g->c);
}
