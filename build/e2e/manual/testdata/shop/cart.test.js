require("assert").equal(require("./cart").total([1, 2]), 3);
