// The entry point of a plain `pulumi up`.

import { program } from "./program";

program();
