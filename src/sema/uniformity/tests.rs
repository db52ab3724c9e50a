use super::Varies;
use crate::sema::testing::with_model;

/// How `x` differs at the end of a kernel's body.
fn varies(body: &str) -> Varies {
    let source = format!(
        "struct P {{ int a, b; }}; struct Id {{ __device__ operator int() const {{ return threadIdx.x; }} }};\n\
         __device__ void set(int *to, int from) {{ *to = from; }} template <class F> __device__ void with(F f) {{ f(); }}\n\
         struct Own {{ struct At {{ unsigned i; __device__ int operator*() {{ return i; }} }}; __device__ At begin() {{ return {{threadIdx.x}}; }} __device__ At end(); }};\n\
         __device__ int same(int v) {{ return v; }} __device__ void put(int &to, int from) {{ to = from; }}\n\
         __device__ void both(int &a, int &b) {{ b = 0; a = threadIdx.x; }}\n\
   __global__ void k(int *p, int n) {{ int x = 0; {body} if (x > 0) __syncthreads(); }}"
    );
    with_model(&source, |model| model.varies(model.expression("x > 0")))
}

#[test]
fn values_that_the_block_shares_do_not_differ() {
    for body in [
        "x = blockIdx.x * blockDim.x + n;",
        "x = p[n];",
        "same(threadIdx.x); x = same(n);",
        "P q{(int)threadIdx.x, n}; x = q.b;",
        "x = threadIdx.x; x = n;",
        "int m = n; with([&] { p[0] = m; }); x = m; if (threadIdx.x > 9) return;",
        "x = threadIdx.x; put(x, n);",
        "x = __syncthreads_or(threadIdx.x);",
    ] {
        assert!(!varies(body).differs(), "{body}");
    }
}

#[test]
fn a_thread_index_shows_through_pointers_branches_and_loops() {
    for body in [
        "x = p[threadIdx.x];",
        "set(&x, threadIdx.x);",
        "int &y = x; y = threadIdx.x;",
        "if (threadIdx.x) x = 1;",
        "for (int i = 0; i < threadIdx.x; i++) x++;",
        "[&] { x = threadIdx.x; }();",
        "x = atomicAdd(p, 1);",
        "x = Id();",
        "for (int i : Own()) x = i;",
        "for (int i : Own()) x++;",
        "both(x, x);",
        "x = threadIdx.x; if (n) put(x, n);",
        "int a[2] = {(int)threadIdx.x}; put(a[1], n); x = a[0];",
        "for (int i = 0; i < n; i++) { if (p[i] != threadIdx.x) continue; with([&] { x++; }); }",
        "auto add = [&] { x++; }; if (threadIdx.x) add();",
        "Id id; x = same(id);",
    ] {
        assert!(varies(body).contains(Varies::LANE), "{body}");
    }
}

#[test]
fn some_values_differ_only_between_warps() {
    for body in [
        "x = threadIdx.x / 32;",
        "x = __ballot_sync(~0u, p[threadIdx.x]);",
        "x = __shfl_sync(~0u, p[threadIdx.x], 0, 32);",
    ] {
        assert!(
            varies(body).contains(Varies::WARP) && !varies(body).contains(Varies::LANE),
            "{body}"
        );
    }
}

#[test]
fn a_thread_index_shows_through_what_the_language_does_by_itself() {
    for (helpers, body) in [
        (
            "struct P { int a, b; };",
            "P q{0, 0}; auto &[a, b] = q; b = threadIdx.x; x = q.b;",
        ),
        (
            "union U { int i; float f; };",
            "U u; u.f = threadIdx.x; x = u.i;",
        ),
        ("", "int *q = &x; int **r = &q; **r = threadIdx.x;"),
        (
            "__device__ int &pick(int &a) { return a; }",
            "pick(x) = threadIdx.x;",
        ),
        (
            "__device__ int *pick(int *a) { return a; }",
            "*pick(&x) = threadIdx.x;",
        ),
        ("", "int y = 0; (n ? x : y) = threadIdx.x;"),
        (
            "struct R { int v; __device__ R(int) : v(threadIdx.x) {} }; __device__ int get(R r) { return r.v; }",
            "x = get(1);",
        ),
        (
            "struct B { int v = threadIdx.x; }; struct D : B {};",
            "D d; x = d.v;",
        ),
        (
            "struct B { int v = threadIdx.x; }; struct O { B b; };",
            "O o; x = o.b.v;",
        ),
        (
            "struct B { int v; __device__ B() : v(threadIdx.x) {} }; struct O { B b; int k; __device__ O() : k(1) {} };",
            "O o; x = o.b.v;",
        ),
        (
            "struct B { int v; __device__ B() : v(threadIdx.x) {} }; __device__ B make() { return {}; }",
            "x = make().v;",
        ),
        (
            "__device__ int own(int id = threadIdx.x) { return id; }",
            "x = own();",
        ),
        ("", "auto f = [t = threadIdx.x] { return t; }; x = f();"),
        ("", "auto f = [&r = x] { r = threadIdx.x; }; f();"),
        ("", "x = clock() & 1;"),
        (
            "",
            "cuda::std::tuple<int, int> a{}; cuda::std::get<0>(a) = threadIdx.x; x = cuda::std::get<0>(a);",
        ),
        (
            "",
            "int y; thrust::tie(x, y) = thrust::make_tuple(threadIdx.x, 1);",
        ),
        ("", "again: if (++x<threadIdx.x) goto again;"),
        (
            "struct I { int v; __device__ I *operator->() { return this; } }; struct H { I i; __device__ I *operator->() { return &i; } };",
            "H h{}; h->v = threadIdx.x; x = h.i.v;",
        ),
        ("", "int *q = (int *)malloc(4); *q = threadIdx.x; x = *q;"),
        (
            "struct S { int v; __device__ void go() { auto f = [this] { v = threadIdx.x; }; f(); } };",
            "S s{0}; s.go(); x = s.v;",
        ),
    ] {
        let source = format!(
            "{helpers} __global__ void k(int n) {{ int x = 0; {body} if (x > 0) __syncthreads(); }}"
        );
        let varies = with_model(&source, |model| model.varies(model.expression("x > 0")));
        assert!(varies.contains(Varies::LANE), "{source}");
    }
}
