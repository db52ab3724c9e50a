//! The device in a package's Python and C++.

use crate::migrate;

#[test]
fn certain_uses_become_neutral() {
    let module = "torch.get_device_module(_device())";
    let forms = [
        (
            "x.cuda().cuda(1, non_blocking=True)",
            "x.to(_device()).to(_device_at(1), non_blocking=True)",
        ),
        (
            "f(device='cuda', name='a')",
            "f(device=_device().type, name='a')",
        ),
        (
            "x.to(f'cuda:{rank}')",
            "x.to((_device().type + f':{rank}'))",
        ),
        ("devices = ['cpu', 'cuda']", "['cpu', _device().type]"),
        ("x.device.type == 'cuda'", "x.device.type == _device().type"),
        (
            "def run(n, device): run(1, 'cuda')",
            "run(1, _device().type)",
        ),
        ("a = not x.is_cuda", "not (x.device.type == _device().type)"),
        ("assert not x.is_cuda", "assert not x.is_cuda"),
        (
            "os.path.join('csrc', 'cuda')",
            "os.path.join('csrc', 'cuda')",
        ),
        (
            "torch.cuda.synchronize()",
            &format!("{module}.synchronize()"),
        ),
        (
            "f\"{torch.cuda.get_device_name(0)}\"",
            &format!("getattr({module}, 'get_device_name', lambda *_: 'CPU')(0)"),
        ),
        ("with torch.cuda.device(0): pass", "with _device_guard(0)"),
        (
            "torch.cuda.amp.autocast(enabled=a)",
            "autocast(_device().type, dtype=torch.float16, enabled=a)",
        ),
        (
            "from torch.cuda.amp import custom_fwd\n@custom_fwd\ndef f(): pass",
            "@torch.amp.custom_fwd(device_type=_device().type)",
        ),
    ];
    let text: String = forms.iter().map(|it| format!("{}\n", it.0)).collect();
    let migrated = migrate(&[("a.py", &format!("import os, torch\n{text}"))]);
    migrated.finds(&[]);
    migrated.has("a.py", &forms.map(|it| it.1));
    let compile = ["-m", "py_compile", "out/a.py"];
    migrated.sandbox.run("python3", &compile).exits(0);
}

#[test]
fn the_rest_is_reported_on_its_line() {
    let text = "import torch\n\
        g = torch.cuda.CUDAGraph()\n\
        kinds = {'cuda': 1}\n\
        e = torch.cuda.Event()\n\
        @torch.jit.script\ndef f(x):\n    return x.cuda()\n";
    let migrated = migrate(&[("a.py", text)]);
    migrated.finds(&[
        "a.py:2 error[no-equivalent]",
        "a.py:3 warning[differs]",
        "a.py:4 warning[differs]",
        "a.py:7 error[no-equivalent]",
    ]);
    migrated.has(
        "a.py",
        &[
            "    # TODO(cuport no-equivalent): TorchScript",
            "return x.cuda()",
        ],
    );
}

#[test]
fn a_source_without_cuda_s_headers_names_the_device_too() {
    let text = "#include <torch/extension.h>\n\
        void f(at::Tensor* p, at::Tensor x) {\n\
        if (!p->is_cuda()) x = x.cuda();\n\
        torch::Device d(\"cuda:1\");\n\
        AT_DISPATCH_ALL_TYPES(x.type(), \"f\", [&] {});\n\
        switch (d.type()) { case at::kCUDA: break; }\n\
        }\n\
        TORCH_LIBRARY_IMPL(a, SparseCUDA, m) {}\n";
    let migrated = migrate(&[("bind.cpp", text)]);
    migrated.finds(&[
        "bind.cpp:6 error[no-equivalent]",
        "bind.cpp:8 error[no-equivalent]",
    ]);
    let parts = [
        "if (!cuport::torch::on_device(*p)) x = x.to(cuport::torch::device_type());",
        "d(cuport::torch::device(1))",
        "(x.scalar_type(), ",
    ];
    migrated.has("bind.cpp", &parts);
}
