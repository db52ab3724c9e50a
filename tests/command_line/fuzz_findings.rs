//! Broken sources on which fuzzing once made cuport fail. They may get errors, but not `internal`.

use crate::sandbox::Sandbox;

#[track_caller]
fn is_survived(text: &str) {
    let sandbox = Sandbox::new(&[("in/a.cu", text)]);
    for target in ["sycl", "hip"] {
        let run = sandbox.cuport(&format!("check in --to {target}"));
        let said = format!("{}{}", run.stdout, run.stderr);
        assert!(matches!(run.code, Some(0 | 1)), "{said}");
        assert!(!said.contains("internal"), "{said}");
    }
}

#[test]
fn a_member_access_in_the_place_of_a_variable() {
    is_survived("__device__ threadIdx.y");
}

#[test]
fn a_function_head_after_an_initialiser() {
    is_survived("__device__ .co{}isOdd(isOdd(;");
    is_survived("__device__ int co{}isOdd(isOdd(;");
}

#[test]
fn a_directive_in_a_variable_that_moves_out_of_its_function() {
    is_survived("isOdd({__device__ \"\n#define FETCH __ldg\n_");
}

#[test]
fn two_launches_with_one_end() {
    is_survived("void f() { a<<<1,\n#if A\nb\n#endif\n<<<1, 2>>>(d); }");
}

#[test]
fn a_prototype_in_a_block_of_a_function_head() {
    is_survived("hostOnly({}{+bits(;}){");
}

#[test]
fn a_kernel_parameter_whose_class_has_a_member_without_a_type() {
    is_survived(" (\"x struct Inputs { float odd; __global__  (Inputs , );");
    is_survived(" (\"x\nstruct Inputs { odd; }; __global__ void k(Inputs, );");
}

#[test]
fn a_variable_in_an_unclosed_prototype() {
    is_survived("void affine(__device__ int offset;affine");
}

#[test]
fn a_variable_that_ends_inside_inline_assembly() {
    is_survived(".each(/< __global__{ \n  asm(\"/.>__device__ int sumThroug0; 2)\n");
}

#[test]
fn a_static_variable_without_an_end() {
    is_survived("__global__({static CUDART_CB repor");
}

#[test]
fn a_removed_word_beside_blanks_that_another_edit_takes() {
    is_survived("__global__({static CUDART_CB repor;");
    is_survived("idle<<<__global__      >>>()");
}

#[test]
fn a_launch_in_the_template_arguments_of_a_kernel() {
    is_survived("__global__ shuffle({{shuffle<hale<<<>>>()}");
}

#[test]
fn inline_assembly_in_the_place_of_a_variable() {
    is_survived("__device__-ptx\n  asm (\"bar.  ;\");  \n");
}
