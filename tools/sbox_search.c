/* Looks for a smaller circuit for a function of six bits to four. tools/des_circuits.py builds and runs it.
 *
 *     sbox_search SEED MOVES ALLOWED < CIRCUIT
 *
 * A circuit has a line for each gate: its three wires, and its truth table, in which the first wire is a row's highest
 * bit. Wires 0 to 5 are the inputs, and each gate's result is the next. The last four gates are the outputs. They have
 * only two different wires, so that the XOR that DES puts after them fits in the same instruction. ALLOWED has a 1 for
 * each of the 256 tables that the other gates may have. The result is printed in the same form.
 *
 * The search is an annealed walk over correct circuits. A move takes a gate, works out for which inputs its value
 * matters, and replaces it by one or two others that are right for those. Gates that lose their last use drop out.
 */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { INPUTS = 6, OUTPUTS = 4, MOST = 256, WIRES = 3, ROWS = 8 };
enum { HOT = 25, COLD = 8 }; /* of 10,000 moves that add a gate, how many are taken at first and at last */
typedef uint64_t Values;     /* a signal's bit for each of the 64 inputs */
typedef struct { int wire[WIRES], table; Values values; } Gate;
/* The inputs, then gates that use only earlier ones, then the outputs. */
typedef struct { int size; Gate gate[MOST]; } Circuit;
/* What a gate must give wherever that matters, and the signals that it may use. */
typedef struct { Values wanted, care; int count, usable[MOST]; } Task;

static const char *allowed;
static uint64_t state;

static unsigned below(unsigned limit) {
    state = state * 6364136223846793005u + 1442695040888963407u;
    return (state >> 32) * limit >> 32;
}

/* Gives the inputs for which three signals make this row of a truth table. */
static Values in_row(Values a, Values b, Values c, Values row) {
    return (a ^ ((row >> 2) - 1)) & (b ^ ((row >> 1 & 1) - 1)) & (c ^ ((row & 1) - 1));
}

static Values evaluate(const Gate *all, Gate g) {
    Values result = 0, a = all[g.wire[0]].values, b = all[g.wire[1]].values, c = all[g.wire[2]].values;
    for (Values row = 0; row < ROWS; row++) result |= in_row(a, b, c, row) & -((Values)g.table >> row & 1);
    return result;
}

static int add(Circuit *circuit, Gate g) {
    g.values = evaluate(circuit->gate, g);
    circuit->gate[circuit->size] = g;
    return circuit->size++;
}

static int keep(const Circuit *from, Circuit *to, int *places, int i) {
    if (places[i] < 0) {
        Gate g = from->gate[i];
        for (int w = 0; w < WIRES; w++) g.wire[w] = keep(from, to, places, g.wire[w]);
        places[i] = add(to, g);
    }
    return places[i];
}

/* Copies what the outputs need, in order. They stand before `end`. */
static void tidy(const Circuit *from, int end, Circuit *to) {
    int places[MOST];
    for (int i = 0; i < from->size; i++) places[i] = i < INPUTS ? i : -1;
    for (to->size = 0; to->size < INPUTS; to->size++) to->gate[to->size] = from->gate[to->size];
    for (int i = end - OUTPUTS; i < end; i++)
        for (int w = 0; w < WIRES; w++) keep(from, to, places, from->gate[i].wire[w]);
    for (int i = end - OUTPUTS; i < end; i++) keep(from, to, places, i);
}

/* Finds the inputs for which gate `chosen` matters, and the signals that don't depend on it. */
static void describe(const Circuit *circuit, int chosen, Task *task) {
    Gate flipped[MOST];
    char depends[MOST];
    task->wanted = circuit->gate[chosen].values, task->care = task->count = 0;
    for (int i = 0; i < circuit->size; i++) {
        Gate g = flipped[i] = circuit->gate[i];
        depends[i] = i == chosen || (i > chosen && depends[g.wire[0]] | depends[g.wire[1]] | depends[g.wire[2]]);
        if (depends[i]) flipped[i].values = i == chosen ? ~g.values : evaluate(flipped, g);
        if (i >= circuit->size - OUTPUTS) task->care |= flipped[i].values ^ g.values;
        else if (!depends[i]) task->usable[task->count++] = i;
    }
}

/* Whether any function of these three signals would do. */
static int suffice(const Task *task, Values a, Values b, Values c) {
    int clash = 0;
    for (Values row = 0; row < ROWS; row++) {
        Values inputs = task->care & in_row(a, b, c, row);
        clash |= ((inputs & task->wanted) != 0) & ((inputs & ~task->wanted) != 0);
    }
    return !clash;
}

/* Gives a gate on wires that suffice. The rows that never matter are drawn at random, for a table that is allowed. */
static Gate fitted(const Gate *all, const Task *task, int a, int b, int c) {
    Gate g = {{a, b, c}, 0, 0};
    int known = 0, ones = 0;
    for (int row = 0; row < ROWS; row++) {
        Values inputs = task->care & in_row(all[a].values, all[b].values, all[c].values, row);
        known |= (inputs != 0) << row, ones |= ((inputs & task->wanted) != 0) << row;
    }
    for (int tries = 0; tries < 8 && allowed[g.table = ones | (below(256) & ~known)] != '1'; tries++) continue;
    g.values = evaluate(all, g);
    return g;
}

static Values turn(Values x, int by) { return x << by | x >> (64 - by); }

/* Picks at random among the gates that do a task. False if there is none. */
static int redraw(const Gate *all, const Task *task, int output, Gate *g) {
    /* A sieve: up to 64 pairs of inputs that the gate tells apart. One of its wires must, too. */
    Values blind[MOST], values[MOST], taken = 0;
    int seen = 0, a = 0, b = 0, c = 0;
    for (int i = 0; i < task->count; i++) values[i] = all[task->usable[i]].values, blind[i] = 0;
    for (int tries = 0; tries < 20; tries++) {
        int by = 1 + below(63);
        Values pairs = task->care & turn(task->care, by) & (task->wanted ^ turn(task->wanted, by)) & ~taken;
        taken |= pairs;
        for (int i = 0; i < task->count; i++) blind[i] |= pairs & ~(values[i] ^ turn(values[i], by));
    }
    for (int i = 0; i < task->count; i++)
        for (int j = 0; j < i; j++) {
            Values both = blind[i] & blind[j];
            if (!both && suffice(task, values[i], values[i], values[j]) && !below(++seen)) a = b = i, c = j;
            for (int k = 0; k < j && !output; k++)
                if (!(both & blind[k]) && suffice(task, values[i], values[j], values[k]) && !below(++seen))
                    a = i, b = j, c = k;
        }
    if (seen) *g = fitted(all, task, task->usable[a], task->usable[b], task->usable[c]);
    return seen;
}

/* Draws two of a gate's wires, and looks for a new gate that would make it right as the third. */
static void redraw_two(Circuit *circuit, int chosen, const Task *task, int output) {
    Gate *all = circuit->gate;
    for (int tries = 0; tries < 30; tries++) {
        int b = task->usable[below(task->count)], c = output ? b : task->usable[below(task->count)];
        if (!output && below(2)) c = all[chosen].wire[below(WIRES)];
        Values left = 0, inverted = 0; /* where those two don't decide, and where the third is then the opposite */
        for (int row = 0; row < ROWS / 2; row++) {
            Values inputs = task->care & in_row(0, all[b].values, all[c].values, row);
            if (inputs & task->wanted && inputs & ~task->wanted) left |= inputs, inverted |= inputs & -(Values)below(2);
        }
        /* If they decide nothing, the new gate must be right everywhere, which seldom works out. */
        if (left == task->care && below(8)) continue;
        Task third = *task;
        third.wanted ^= inverted, third.care = left;
        if (redraw(all, &third, 0, all + circuit->size)) all[chosen] = fitted(all, task, circuit->size++, b, c);
        return;
    }
}

/* Gives a table that has the same results if one of its wires is inverted. */
static int with_inverted(int table, int wire) {
    int result = 0;
    for (int row = 0; row < ROWS; row++) result |= (table >> (row ^ 4 >> wire) & 1) << row;
    return result;
}

/* Lets an old signal or its opposite stand for gate `chosen`, if one can. */
static int merge(Circuit *circuit, int chosen, const Task *task) {
    for (int i = 0; i < task->count; i++) {
        Values differs = (circuit->gate[task->usable[i]].values ^ task->wanted) & task->care;
        if (differs && differs != task->care) continue;
        for (Gate *g = circuit->gate + chosen; g < circuit->gate + circuit->size; g++)
            for (int w = 0; w < WIRES; w++)
                if (g->wire[w] == chosen)
                    g->wire[w] = task->usable[i], g->table = differs ? with_inverted(g->table, w) : g->table;
        return 1;
    }
    return 0;
}

/* Writes a neighbour of `circuit` to `next`. False if it has a gate that isn't allowed. */
static int move(const Circuit *circuit, Circuit *next) {
    static Circuit trial;
    static Task task;
    int end = trial.size = circuit->size, chosen = INPUTS + below(end - INPUTS), output = chosen >= end - OUTPUTS;
    memcpy(trial.gate, circuit->gate, end * sizeof(Gate));
    describe(circuit, chosen, &task);
    if (output || !merge(&trial, chosen, &task)) {
        if (below(2)) redraw_two(&trial, chosen, &task, output);
        else redraw(trial.gate, &task, output, trial.gate + chosen);
    }
    tidy(&trial, end, next);
    for (int i = INPUTS; i < next->size - OUTPUTS; i++)
        if (allowed[next->gate[i].table] != '1') return 0;
    return 1;
}

int main(int argc, char **argv) {
    if (argc != 4 || strlen(allowed = argv[3]) != 256) return 2;
    state = strtoull(argv[1], 0, 10);
    static Circuit circuits[2], best;
    Circuit *now = circuits, *next = circuits + 1;
    for (now->size = 0; now->size < INPUTS; now->size++)
        for (int x = 0; x < 64; x++) now->gate[now->size].values |= (Values)(x >> now->size & 1) << x;
    for (Gate g; scanf("%d %d %d %d", g.wire, g.wire + 1, g.wire + 2, &g.table) == 4;) add(now, g);
    best = *now;
    for (long moves = atol(argv[2]), left = moves; left; left--) {
        unsigned heat = COLD + (HOT - COLD) * left / moves;
        if (move(now, next) && (next->size <= now->size || below(10000) < heat)) {
            Circuit *last = now;
            now = next, next = last;
        }
        /* A later circuit of the same size is a better start for the next search. */
        if (now->size < best.size || (now->size == best.size && left % 1024 == 0)) best = *now;
    }
    for (Gate *g = best.gate + INPUTS; g < best.gate + best.size; g++)
        printf("%d %d %d %d\n", g->wire[0], g->wire[1], g->wire[2], g->table);
}
