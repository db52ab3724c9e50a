//! Encodings, line ends and names, as real source trees have them.

use std::fs;
use std::time::{Duration, SystemTime};

use bstr::{BString, ByteSlice};

use crate::sandbox::{HEADER, KERNEL, Sandbox};

fn migrated(text: impl AsRef<[u8]>) -> BString {
    let sandbox = Sandbox::new(&[]);
    sandbox.write("in/a.cu", text);
    sandbox.migrate_and_patch().exits(0);
    sandbox.read("out/a.cpp")
}

fn utf16(text: &str, unit: fn(u16) -> [u8; 2]) -> Vec<u8> {
    text.encode_utf16().flat_map(unit).collect()
}

#[test]
fn new_lines_take_the_files_line_end_and_indentation() {
    let clean = migrated(KERNEL);
    assert!(clean.contains_str("\n  auto item"));
    for (old, new) in [
        ("\n", "\r\n"),
        ("\n  ", "\n\t"),
        ("Last line.\n", "Last line."),
    ] {
        assert_eq!(
            migrated(KERNEL.replace(old, new)),
            clean.replace(old, new).as_bstr()
        );
    }
}

#[test]
fn mixed_line_ends_stay_mixed() {
    let output = migrated(
        KERNEL
            .replace("Middle.\n", "Middle.\r\n")
            .replace("1;\n", "1;\r\n"),
    );
    for kept in ["Middle.\r\n", "= 1;\r\n", "Last line.\n", "x);\n}\n"] {
        assert!(output.contains_str(kept), "{kept:?}");
    }
}

#[test]
fn a_byte_order_mark_stays_first() {
    for text in [KERNEL, HEADER, "__global__ void k() { threadIdx.x; }\n"] {
        let clean = migrated(text);
        assert_eq!(
            migrated(format!("\u{feff}{text}")),
            format!("\u{feff}{clean}")
        );
    }
}

#[test]
fn legacy_encodings_survive_in_comments_and_strings() {
    let (latin1, gbk, shift_jis) = (
        b"caf\xe9 \xb5",
        b"\xcf\xdf\xb3\xcc\x81\x5c",
        b"\x83\x5c\x95\x5c",
    );
    let template = KERNEL.replace("// Middle.\n", "const char* s = \"@\"; /* @ */ // @.\n");
    let clean = migrated(&template);
    for bytes in [&latin1[..], gbk, shift_jis] {
        let output = migrated(template.as_bytes().replace("@", bytes));
        assert_eq!(output, clean.replace("@", bytes).as_bstr());
    }
}

#[test]
fn continued_lines_raw_strings_and_digit_separators_hide_no_code() {
    let kept = "// A comment goes on \\\n   __syncthreads();\n\
        const char* raw = R\"x(\" __global__ k<<<1, 1>>>() )\" )x\";\nint big = 1'000;";
    let define = "#define RUN(x) \\\n  fill<<<1, \\\n  32>>>(x)\n";
    let output = migrated(KERNEL.replace("// Middle.", kept) + define);
    assert!(output.contains_str(kept));
    assert_eq!(output.find_iter("cuport::launch<").count(), 2);
}

#[test]
fn utf16_is_named_as_the_cause() {
    let marked = format!("\u{feff}{KERNEL}");
    let (little, big) = (u16::to_le_bytes, u16::to_be_bytes);
    for text in [
        utf16(&marked, little),
        utf16(&marked, big),
        utf16(KERNEL, little),
    ] {
        let sandbox = Sandbox::new(&[("in/b.cu", KERNEL)]);
        sandbox.write("in/a.cu", &text);
        sandbox.write("in/resource.h", utf16("\u{feff}#define ICON 1\n", little));
        sandbox
            .migrate_and_patch()
            .exits(1)
            .says("UTF-16")
            .says("1 error in 1 file");
        assert_eq!(sandbox.read("out/a.cu"), text);
        assert!(sandbox.exists("out/b.cpp"));
    }
}

#[test]
fn lines_that_end_in_cr_alone_are_named_as_the_cause() {
    let sandbox = Sandbox::new(&[("in/a.cu", &KERNEL.replace('\n', "\r"))]);
    sandbox.migrate_and_patch().exits(1).says("CR alone");
}

#[test]
fn names_may_hold_spaces_capitals_and_any_letters() {
    let main = format!("#include \"größe 线程/Lane.CUH\"\n#include \"a b\\c d.cuh\"\n{KERNEL}");
    let sandbox = Sandbox::new(&[
        ("in/My Main.CU", &main),
        ("in/größe 线程/Lane.CUH", HEADER),
        ("in/a b/c d.cuh", ""),
    ]);
    sandbox.migrate_and_patch().exits(0);
    assert_eq!(
        sandbox.names("out"),
        ["My Main.cpp", "a b/c d.hpp", "größe 线程/Lane.hpp"]
    );
    for include in ["\"größe 线程/Lane.hpp\"", "c d.hpp\""] {
        assert!(sandbox.holds("out/My Main.cpp", include), "{include}");
    }
}

#[test]
fn cuda_is_migrated_in_any_file_that_is_compiled_or_included() {
    let names = ["a.h", "b.inl", "c.inc", "d.cu", "e.def"];
    let includes = names.map(|name| format!("#include \"{name}\"\n")).concat();
    let sandbox = Sandbox::new(&[
        ("in/main.cu", &includes),
        ("in/k.cpp", KERNEL),
        ("in/f.def", HEADER),
    ]);
    for name in names {
        sandbox.write(format!("in/{name}"), HEADER.replace("lane", &name[..1]));
    }
    sandbox.migrate_and_patch().exits(0);
    for name in ["a.h", "b.inl", "c.inc", "d.cpp", "e.def", "k.cpp"] {
        assert!(
            sandbox.holds(&format!("out/{name}"), "item.get_local_id(2)"),
            "{name}"
        );
    }
    assert!(sandbox.holds("out/main.cpp", "#include \"d.cpp\""));
    assert_eq!(sandbox.read("out/f.def"), HEADER);
}

#[test]
fn names_that_would_collide_keep_their_old_extension_inside() {
    let main = format!("#include \"b.cuh\"\n#include \"b.hpp\"\n{KERNEL}");
    let sandbox = Sandbox::new(&[
        ("in/a.cu", &main),
        ("in/a.cpp", "int host;\n"),
        ("in/b.cuh", HEADER),
        ("in/b.hpp", "extern int host;\n"),
        ("in/c.cu", KERNEL),
        ("in/c.cpp", "\0\x01\x02"),
        ("in/d.cu", KERNEL),
        ("in/d.cpp/notes", ""),
    ]);
    sandbox.migrate_and_patch().exits(0);
    let expected = "a.cpp a.cu.cpp b.cuh.hpp b.hpp c.cpp c.cu.cpp d.cpp/notes d.cu.cpp";
    assert_eq!(sandbox.names("out").join(" "), expected);
    assert!(sandbox.holds("out/a.cu.cpp", "#include \"b.cuh.hpp\"\n#include \"b.hpp\""));
}

#[test]
fn empty_and_binary_files_and_empty_folders_come_through() {
    let binary = "\x7fELF\0\0\x01\x02 cudaMalloc";
    let sandbox = Sandbox::new(&[
        ("in/empty.cu", ""),
        ("in/blob.cu", binary),
        ("in/x.bin", binary),
    ]);
    fs::create_dir(sandbox.path("in/obj")).unwrap();
    sandbox.migrate_and_patch().exits(0).says("binary-file");
    assert_eq!(sandbox.names("out"), ["blob.cu", "empty.cpp", "x.bin"]);
    assert!(sandbox.exists("out/obj"));
}

#[test]
fn objects_of_the_cuda_build_stay_older_than_the_sources() {
    let sandbox = Sandbox::new(&[("in/a.cu", KERNEL), ("in/a.o", "\0")]);
    let long_ago = SystemTime::UNIX_EPOCH + Duration::from_secs(1_000_000_000);
    let object = fs::File::options()
        .write(true)
        .open(sandbox.path("in/a.o"))
        .unwrap();
    object.set_modified(long_ago).unwrap();
    sandbox.migrate().exits(0);
    assert_eq!(
        fs::metadata(sandbox.path("out/a.o"))
            .unwrap()
            .modified()
            .unwrap(),
        long_ago
    );
}

#[test]
fn settings_and_rules_saved_on_windows_work() {
    let windows = |text: &str| format!("\u{feff}{}", text.replace('\n', "\r\n"));
    let sandbox = Sandbox::new(&[
        (
            "in/cuport.toml",
            &windows("# Ours\nrules = ['port\\mine.toml']\n"),
        ),
        (
            "in/port/mine.toml",
            &windows("[names]\ncudaNoSuchCall = \"my_call\"\n"),
        ),
        ("in/a.cu", crate::sandbox::UNKNOWN),
    ]);
    sandbox.migrate().exits(0);
    assert!(sandbox.holds("out/a.cpp", "my_call();"));
}
