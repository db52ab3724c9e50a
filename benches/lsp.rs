//! How long the language server takes on a 5,000-line file in a project of 3,000 files.
//!
//! `cargo bench --bench lsp`. The variable `CUPORT` names another binary to measure. CPU time comes
//! from `/proc`, so this runs on Linux only.

#[path = "../tests/frontends/client.rs"]
mod client;

use std::fs;
use std::time::Instant;

use client::Client;

const ROUNDS: u32 = 40;

/// Twenty lines: a kernel, and the host code that launches it.
fn unit(name: &str, helper: usize) -> String {
    format!(
        "__global__ void {name}(float* x, float k, int n) {{
  __shared__ float tile[256];
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  tile[threadIdx.x] = i < n ? helper{helper}(x[i]) : 0;
  __syncthreads();
  float sum = 0;
  for (int j = 0; j < 256; j += 16) {{
    sum += k * tile[j];
  }}
  if (i < n) x[i] = sum;
}}

void run_{name}(const float* values, int n) {{
  float* x;
  cudaMalloc(&x, n * sizeof(float));
  cudaMemcpy(x, values, n * sizeof(float), cudaMemcpyHostToDevice);
  {name}<<<(n + 255) / 256, 256>>>(x, 2.0f, n);
  cudaFree(x);
}}

"
    )
}

fn source(index: usize, units: usize) -> String {
    let helper = index % 100;
    let body = (0..units).map(|at| unit(&format!("kernel{index}_{at}"), helper));
    format!(
        "#include \"helper{helper}.cuh\"\n{}",
        String::from_iter(body)
    )
}

/// The processor time of all the server's threads.
fn cpu_milliseconds(client: &Client) -> f64 {
    let threads = fs::read_dir(format!("/proc/{}/task", client.server.id())).unwrap();
    let nanoseconds = threads.filter_map(|thread| {
        let stat = fs::read_to_string(thread.ok()?.path().join("schedstat")).ok()?;
        stat.split(' ').next()?.parse::<f64>().ok()
    });
    nanoseconds.sum::<f64>() / 1e6
}

fn measure(title: &str, rounds: u32, client: &mut Client, work: impl Fn(&mut Client, u32)) {
    let cpu_before = cpu_milliseconds(client);
    let timed = (0..rounds).map(|round| {
        let start = Instant::now();
        work(client, round);
        start.elapsed().as_secs_f64() * 1e3
    });
    let mut times: Vec<f64> = timed.collect();
    times.sort_by(f64::total_cmp);
    let cpu = (cpu_milliseconds(client) - cpu_before) / f64::from(rounds);
    let (median, slowest) = (times[times.len() / 2], times[times.len() - 1]);
    println!("{title:24}{median:10.1}{slowest:10.1}{cpu:10.1}");
}

fn main() {
    let root = tempfile::tempdir().unwrap();
    let write = |name: String, text: &str| fs::write(root.path().join(name), text).unwrap();
    for index in 0..100 {
        let text = format!("__device__ inline float helper{index}(float x) {{ return x * x; }}\n");
        write(format!("helper{index}.cuh"), &text);
    }
    for index in 1..2900 {
        write(format!("unit{index}.cu"), &source(index, 10));
    }
    let large = source(0, 250);
    write("large.cu".to_owned(), &large);

    let program = std::env::var("CUPORT").unwrap_or(env!("CARGO_BIN_EXE_cuport").to_owned());
    let mut client = Client::start(&program, root.path());
    println!(
        "{:24}{:>10}{:>10}{:>10}",
        "ms", "median", "slowest", "mean CPU"
    );
    measure("first diagnostics", 1, &mut client, |client, _| {
        assert!(client.open("large.cu", &large).is_array());
    });
    measure(
        "diagnostics after edit",
        ROUNDS,
        &mut client,
        |client, round| {
            let call = format!("cudaUnknown{round}(x); cudaFree");
            let found = client.change("large.cu", &large.replacen("cudaFree", &call, 1));
            assert_eq!(found[0]["code"], "unknown-name");
        },
    );
    measure("hover", ROUNDS, &mut client, |client, round| {
        assert!(client.hover("large.cu", 15 + 100 * round, 4).is_object());
    });
    measure("code actions", ROUNDS, &mut client, |client, round| {
        assert!(client.actions("large.cu", 15 + 100 * round)[0].is_object());
    });
    client.finish();
}
