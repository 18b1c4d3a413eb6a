import java.io.File;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.nio.charset.StandardCharsets;
import java.util.Base64;
import org.apache.uima.UIMAFramework;
import org.apache.uima.cas.CAS;
import org.apache.uima.cas.impl.XmiCasDeserializer;
import org.apache.uima.cas.impl.XmiCasSerializer;
import org.apache.uima.cas.text.AnnotationFS;
import org.apache.uima.util.CasCreationUtils;
import org.apache.uima.util.XMLInputSource;

/**
 * Loads each XMI file in a folder strictly, prints every annotation's file, type and covered text
 * (in Base64), and writes the file again, as Java would, with ".java" added to its name.
 */
public class LoadXmi {
  public static void main(String[] arguments) throws Exception {
    File folder = new File(arguments[0]);
    var types = UIMAFramework.getXMLParser()
        .parseTypeSystemDescription(new XMLInputSource(new File(folder, "TypeSystem.xml")));
    CAS cas = CasCreationUtils.createCas(types, null, null);
    for (File file : folder.listFiles((directory, name) -> name.endsWith(".xmi"))) {
      cas.reset();
      try (var stream = new FileInputStream(file)) {
        XmiCasDeserializer.deserialize(stream, cas, false);
      }
      for (AnnotationFS annotation : cas.getAnnotationIndex()) {
        byte[] text = annotation.getCoveredText().getBytes(StandardCharsets.UTF_8);
        System.out.println(file.getName() + "\t" + annotation.getType().getName() + "\t"
            + Base64.getEncoder().encodeToString(text));
      }
      try (var stream = new FileOutputStream(file + ".java")) {
        XmiCasSerializer.serialize(cas, stream);
      }
    }
  }
}
