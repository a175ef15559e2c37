import { z } from "zod";

/** One of `validation.annotations`: what to say at a place in the user's files. */
export const annotation = z.object({
  level: z.enum(["error", "warning"]),
  title: z.string(),
  message: z.string(),
  file: z.string().optional(),
  line: z.number().optional(),
});

export type Annotation = z.infer<typeof annotation>;
