/* A linker script for the controllers' images. It gathers libraries that a running controller hardly uses.

   Linux maps a program in blocks of 64 kB or more, so unused code takes resident memory if it lies between used
   functions. Each pattern matches part of a function's name. A pattern that is wrong or out of date can only cost memory.

   Cargo does not notice a change to this file. To link again, change or touch the controller's main.rs too. */
SECTIONS {
  .text.cold_code : {
    /* Only db-migrator's Jobs talk to MySQL and to S3, and compress backups. */
    *(.text.*db_migrator6worker* .text.*db_migrator..worker* .text.*apollo_archive* .text.*apollo_schema*)
    *(.text.*mysql_* .text.*num_bigint* .text.*zlib_rs* .text.*flate2*)
    *(.text.*object_store* .text.*quick_xml* .text.*reqwest* .text.*crc_fast* .text.*2h2* .text.*h2..*)

    /* The Kubernetes client needs these for a kubeconfig's credential plugin, and to explain a mistake in a kubeconfig. */
    *(.text.*jsonpath_rust* .text.*regex_automata* .text.*regex_syntax* .text.*aho_corasick* .text.*annotate_snippets*)

    /* These print a backtrace. */
    *(.text.*gimli* .text.*addr2line* .text.*rustc_demangle*)
  }
} INSERT AFTER .text;
