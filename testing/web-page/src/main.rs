//! Packs the playground's WebAssembly as a static site, and serves that for trying it out.

use std::error::Error;
use std::fs::{self, File};
use std::net::SocketAddr;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::Parser;
use tiny_http::{Header, Request, Response, Server};
use wasm_bindgen_cli_support::Bindgen;

/// The whole site: each file's address, name and media type. Nothing else is ever served.
const FILES: [(&str, &str, &str); 3] = [
    ("/", "index.html", "text/html; charset=utf-8"),
    ("/playground.js", "playground.js", "text/javascript"),
    ("/playground_bg.wasm", "playground_bg.wasm", "application/wasm"),
];

/// Packs and serves the playground's page. `scripts/serve-playground` does both.
#[derive(Parser)]
enum Command {
    /// Writes the site for a build of the playground
    Pack {
        /// What cargo built for wasm32-unknown-unknown
        module: PathBuf,
        /// The folder to write to
        site: PathBuf,
    },
    /// Serves a site, and prints its URL first
    Serve {
        /// The folder that `pack` wrote
        site: PathBuf,
        /// The address to listen on
        #[arg(long, value_name = "ADDR", default_value = "127.0.0.1:8080")]
        listen: SocketAddr,
    },
}

fn main() -> ExitCode {
    let done = match Command::parse() {
        Command::Pack { module, site } => pack(&module, &site),
        Command::Serve { site, listen } => serve(&site, listen),
    };
    if let Err(error) = done {
        eprintln!("error: {error:#}");
        return ExitCode::from(2);
    }
    ExitCode::SUCCESS
}

fn pack(module: &Path, site: &Path) -> Result<(), Box<dyn Error>> {
    let mut bindgen = Bindgen::new();
    bindgen.input_path(module).out_name("playground").web(true)?;
    bindgen.omit_default_module_path(false).remove_name_section(true).generate(site)?;
    Ok(fs::write(site.join("index.html"), include_str!("../index.html"))?)
}

fn serve(site: &Path, listen: SocketAddr) -> Result<(), Box<dyn Error>> {
    if let Some((_, name, _)) = FILES.iter().find(|(_, name, _)| !site.join(name).is_file()) {
        return Err(format!("{} has no {name}; pack the site first", site.display()).into());
    }
    let server =
        Server::http(listen).map_err(|error| format!("cannot listen on {listen}: {error}"))?;
    println!("http://{}/", server.server_addr());
    for request in server.incoming_requests() {
        // A browser that has gone away needs no answer.
        respond(site, request).ok();
    }
    Ok(())
}

fn respond(site: &Path, request: Request) -> std::io::Result<()> {
    let path = request.url().split('?').next();
    let known = FILES.iter().find(|(address, ..)| Some(*address) == path);
    let found = known.and_then(|(_, name, kind)| Some((File::open(site.join(name)).ok()?, kind)));
    let Some((file, kind)) = found else {
        return request.respond(Response::from_string("not found").with_status_code(404));
    };
    let kind = Header::from_bytes("Content-Type", *kind).expect("the media types are ASCII");
    request.respond(Response::from_file(file).with_header(kind))
}
